"""What `fit` learns about X's columns, and how a table then becomes the core's numbers."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Numbers
from platform_plugins.errors import InputError
from platform_plugins.sklearn.columns import (
    NUMBER,
    TEXT,
    Coded,
    Column,
    ValueTypeError,
    Vocabulary,
    all_are,
    exceeds_float64,
    factorized,
    in_order,
)
from platform_plugins.sklearn.tables import Table


@dataclass(frozen=True)
class Features:
    names: list[str] | None
    categorical: list[bool]
    vocabularies: dict[int, Vocabulary]  # by position; other categories are numbers, used as such

    @classmethod
    def learned(cls, table: Table, categorical_features: Any, large: Collection[int] = ()) -> Self:
        """`large` holds the positions of categories that are too large to be their own codes."""
        _check_size(table)
        features = cls(table.names, _chosen(categorical_features, table), {})
        if isinstance(table.columns, list):
            for position, column in enumerate(table.columns):
                if isinstance(column, Coded):
                    features._learn(position, column)
        elif table.columns.dtype.kind == "b":
            features.categorical[:] = [True] * len(table.columns)
        for position in large:
            column = table.columns[position]
            assert not isinstance(column, Coded)
            features._learn(position, factorized(column))
        return features

    def name(self, position: int) -> str:
        return f"x{position}" if self.names is None else self.names[position]

    def matrix(self, table: Table) -> Numbers:
        """Features x samples, with NaN for a missing value."""
        if not isinstance(table.columns, list) and not self.vocabularies:
            return table.columns
        rows = [self._numbers(position, column) for position, column in enumerate(table.columns)]
        matrix = np.array(rows)
        if not self.vocabularies or matrix.min(initial=0) >= 0:
            return matrix
        missing = matrix == -1
        missing[[position not in self.vocabularies for position in range(len(rows))]] = False
        if missing.any():
            matrix = matrix.astype(np.result_type(matrix, np.float32), copy=False)
            matrix.reshape(-1)[np.flatnonzero(missing)] = np.nan
        return matrix

    def too_large(self, table: Table, spans: list[float]) -> list[int]:
        """The integer categories that the core may have merged, given the spans that it found."""
        return [
            position
            for position, span in enumerate(spans)
            if span > limits.MAX_CATEGORY_CODE
            and self.categorical[position]
            and position not in self.vocabularies
            and not isinstance(column := table.columns[position], Coded)
            and column.dtype.kind in "iu"
            and exceeds_float64(column)
        ]

    def _learn(self, position: int, column: Coded) -> None:
        values = column.values
        chosen = column.declared or self.categorical[position]
        if not (chosen or (values and all_are(values, (*TEXT, bool, np.bool_)))):
            if all_are(values, NUMBER):
                return
            raise ValueTypeError(self._mixture(position, values))
        what = f"categories in column {self.name(position)!r}"
        limits.check_limit(len(values), limits.MAX_CATEGORIES, what)
        self.categorical[position] = True
        self.vocabularies[position] = Vocabulary(in_order(values))

    def _mixture(self, position: int, values: list[Any]) -> str:
        examples = {type(value): value for value in reversed(values)}.values()
        return (
            f"column {self.name(position)!r} holds values such as"
            f" {' and '.join(map(repr, examples))}; make them all numbers or all strings,"
            " or list the column in categorical_features"
        )

    def _numbers(self, position: int, column: Column) -> Numbers:
        if vocabulary := self.vocabularies.get(position):
            return vocabulary.codes(column, self.name(position))
        if not isinstance(column, Coded):
            return column
        if not all_are(column.values, NUMBER):
            stray = next(value for value in column.values if not isinstance(value, NUMBER))
            raise InputError(
                f"{self.name(position)!r} held numbers in fit, but now holds {stray!r}"
            )
        try:
            return np.array([*column.values, np.nan], np.float64).take(column.codes)
        except OverflowError:
            raise InputError(f"column {self.name(position)!r} has a number past 1e308") from None


def _check_size(table: Table) -> None:
    shape = (table.rows, len(table.columns))
    if 0 in shape:
        what = "feature" if table.rows else "sample"
        raise InputError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
    limits.check_limit(shape[0], limits.MAX_ROWS, "samples")
    limits.check_limit(shape[1], limits.MAX_FEATURES, "features")


def _chosen(given: Any, table: Table) -> list[bool]:
    """For each column, whether `categorical_features` names it."""
    count = len(table.columns)
    if given is None or (isinstance(given, str) and given == "all"):
        return [given is not None] * count
    if isinstance(given, TEXT) or not isinstance(given, Iterable):
        raise InputError(
            'categorical_features must be None, "all", or a list of names, positions or booleans,'
            f" not {given!r}"
        )
    items = list(given)
    if items and all_are(items, (bool, np.bool_)):
        if len(items) != count:
            raise InputError(f"categorical_features has {len(items)} booleans for {count} columns")
        return list(map(bool, items))
    flags = [False] * count
    positions = {name: position for position, name in enumerate(table.names or [])}
    for item in items:
        position = positions.get(item) if isinstance(item, str) else item
        if not (isinstance(position, Integral) and -count <= int(position) < count):
            raise InputError(
                f"categorical_features holds {item!r}, which is neither the name nor the position"
                f" of one of X's {count} columns"
            )
        flags[position] = True
    return flags
