"""Turning the platform's features x samples data into tables that other libraries take."""

from collections.abc import Sequence

import numpy as np

from platform_plugins.arrays import Floats, Numbers

_LARGEST = float(np.finfo(np.float32).max)  # most peers work in float32 and refuse infinity


class Levels:
    """One feature's training categories, renumbered 0..count-1. Missing is one more category.

    Past `limit`, the rarest share the last code, and so do unseen ones. Otherwise an unseen
    category becomes NaN.
    """

    def __init__(self, column: Numbers, limit: int | None) -> None:
        self.values, counts = np.unique(column.astype(np.float64), return_counts=True)
        self.pooled = limit is not None and len(counts) > limit
        if limit is not None and self.pooled:
            commonest = np.argsort(-counts, kind="stable")[: limit - 1]
            self.values = self.values[np.sort(commonest)]
        self.count = len(self.values) + self.pooled

    def codes(self, column: Floats) -> Floats:
        codes = np.searchsorted(self.values, column).clip(max=len(self.values) - 1)
        found = self.values[codes]
        known = (found == column) | (np.isnan(found) & np.isnan(column))
        return np.where(known, codes, self.count - 1 if self.pooled else np.nan)


class Coded:
    """Samples x features, with categories as small codes and NaN for what is not known."""

    def __init__(self, X: Numbers, categorical: Sequence[int], max_levels: int | None) -> None:
        self.levels = {feature: Levels(X[feature], max_levels) for feature in categorical}
        self.numeric = [feature for feature in range(len(X)) if feature not in self.levels]
        # Some libraries cannot bin a column that holds nothing.
        self._empty = [feature for feature in self.numeric if np.isnan(X[feature]).all()]

    def __call__(self, X: Numbers) -> Numbers:
        table = X.astype(np.float64)
        for feature, levels in self.levels.items():
            table[feature] = levels.codes(table[feature])
        table[self._empty] = 0
        return table.clip(-_LARGEST, _LARGEST, out=table).T


class OneHot(Coded):
    """The numeric features, then a column per category; an unseen one sets none of them."""

    def __call__(self, X: Numbers) -> Numbers:
        table = super().__call__(X)
        blocks = [table[:, self.numeric]]
        for feature, levels in self.levels.items():
            first = int(levels.count == 2)  # a second column would only mirror the other
            blocks.append(table[:, [feature]] == np.arange(first, levels.count))
        return np.hstack(blocks, dtype=np.float32)


class Imputer:
    """For a library that refuses NaN: puts a typical training value in its place."""

    def __init__(self, table: Numbers, categorical: Sequence[int] = ()) -> None:
        self.gaps = np.isnan(table).any(axis=0)
        self.typical = np.nanmedian(table, axis=0)
        for feature in categorical:
            self.typical[feature] = np.bincount(table[:, feature].astype(int)).argmax()

    def fill(self, table: Numbers) -> Numbers:
        return np.where(np.isnan(table), self.typical, table)

    def fill_and_mark(self, table: Numbers) -> Numbers:
        """Also add a column for each feature with gaps in training, which says where they are."""
        return np.hstack([self.fill(table), np.isnan(table[:, self.gaps])])
