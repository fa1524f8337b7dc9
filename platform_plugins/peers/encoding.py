"""Turning the platform's features x samples data into tables that other libraries take."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from platform_plugins.arrays import Floats, Numbers, look_up
from platform_plugins.interfaces import Bins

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
        codes, known = look_up(self.values, column)
        return np.where(known, codes, self.count - 1 if self.pooled else np.nan)


class Needs(NamedTuple):
    """How a library takes its data."""

    takes_nan: bool
    # Numbers first, then a column per category, of which an unseen one sets none. Otherwise each
    # category is a small code, in its feature's place.
    one_hot: bool = False
    max_levels: int | None = None  # categories per feature; the rarest are pooled
    precision: type[np.floating] = np.float64


class Encoding:
    """Makes samples x features tables. Bins are numbers, and NaN stands for what is not known."""

    def __init__(self, X: Numbers, states: Sequence[list[int]], needs: Needs) -> None:
        self._needs = needs
        self._bins = {f: own.intervals for f, own in enumerate(states) if isinstance(own, Bins)}
        self.levels = {
            feature: Levels(X[feature], needs.max_levels)
            for feature, own in enumerate(states)
            if own and feature not in self._bins
        }
        self._numeric = [feature for feature in range(len(X)) if feature not in self.levels]
        # Some libraries cannot bin a column that holds nothing.
        self._empty = [f for f in self._numeric if not (X[f] <= self._last_value(f)).any()]
        codes = [] if needs.one_hot else list(self.levels)
        self._imputer = None if needs.takes_nan else Imputer(self._with_gaps(X), codes)

    def __call__(self, X: Numbers) -> Numbers:
        table = self._with_gaps(X)
        return self._imputer(table) if self._imputer else table

    def _last_value(self, feature: int) -> float:
        return self._bins.get(feature, np.inf) - 1

    def _with_gaps(self, X: Numbers) -> Numbers:
        columns = X.astype(np.float64)
        for feature in self._bins:
            columns[feature, columns[feature] > self._last_value(feature)] = np.nan
        for feature, levels in self.levels.items():
            columns[feature] = levels.codes(columns[feature])
        columns[self._empty] = 0
        table = columns.clip(-_LARGEST, _LARGEST, out=columns).T
        if not self._needs.one_hot:
            return table
        blocks = [table[:, self._numeric]]
        for feature, levels in self.levels.items():
            first = int(levels.count == 2)  # a second column would only mirror the other
            blocks.append(table[:, [feature]] == np.arange(first, levels.count))
        return np.hstack(blocks, dtype=self._needs.precision)


class Imputer:
    """For a library that refuses NaN: a typical training value takes its place.

    Each column that had gaps in training gains one that says where they are.
    """

    def __init__(self, table: Numbers, categorical: Sequence[int]) -> None:
        self.gaps = np.isnan(table).any(axis=0)
        self.typical = np.nanmedian(table, axis=0)
        for feature in categorical:
            self.typical[feature] = np.bincount(table[:, feature].astype(int)).argmax()

    def __call__(self, table: Numbers) -> Numbers:
        missing = np.isnan(table)
        return np.hstack([np.where(missing, self.typical, table), missing[:, self.gaps]])
