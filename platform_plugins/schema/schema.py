"""What training learns about a table's columns and classes. Nothing else assigns codes."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from numbers import Integral
from typing import Any, Self, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from platform_plugins import limits
from platform_plugins.arrays import Labels, Numbers
from platform_plugins.errors import InputError
from platform_plugins.schema.columns import (
    NUMBER,
    TEXT,
    Coded,
    Column,
    Dates,
    Table,
    ValueTypeError,
    all_are,
    as_coded,
    as_list,
    exceeds_float64,
)
from platform_plugins.schema.spelling import as_dates, as_numbers, meaning
from platform_plugins.schema.vocabulary import Vocabulary, in_order


@dataclass(eq=False)
class Schema:
    """Features are known by their positions. A categorical one without a vocabulary holds numbers,
    which are their own codes.
    """

    names: list[str] | None
    categorical: list[bool]
    target: str
    classes: NDArray[Any]
    vocabularies: dict[int, Vocabulary] = field(default_factory=dict)
    dates: set[int] = field(default_factory=set)
    empty: set[int] = field(default_factory=set)  # these held nothing, so they have no kind
    states: dict[str, list[int]] = field(default_factory=dict)  # if the caller did the coding

    @classmethod
    def learn(
        cls,
        table: Table,
        labels: Coded,
        target: str = "class",
        categorical: Any = None,
        label_type: DTypeLike = object,
    ) -> tuple[Self, Labels]:
        """The schema, and each row's class code. Categories and classes are coded in sorted order.

        `categorical` picks more columns to take as categories: "all", names, positions or a mask.
        """
        limits.check_limit(len(labels.values), limits.MAX_CLASSES, "classes")
        classes = Vocabulary(in_order(labels.values))
        array = _label_array(classes.values, np.dtype(label_type))
        schema = cls(table.names, chosen_columns(categorical, table), target, array)
        if isinstance(table.columns, list):
            for position, column in enumerate(table.columns):
                schema._learn(position, column)
        elif table.columns.dtype.kind == "b":
            schema.categorical = [True] * table.width
        elif table.names and table.columns.dtype.kind == "f":
            for position in np.flatnonzero(np.isnan(table.columns[:, :8]).all(axis=1)).tolist():
                schema._learn(position, table.columns[position])
        return schema, np.ascontiguousarray(classes.codes(labels, target), np.int32)

    @classmethod
    def of_states(cls, features: list[str], target: str, states: dict[str, list[int]]) -> Self:
        """For data that is already coded, as the platform's is."""
        categorical = list(map(bool, map(states.__getitem__, features)))
        return cls(features, categorical, target, np.arange(len(states[target])), states=states)

    @cached_property
    def features(self) -> list[str]:
        return self.names or [f"x{position}" for position in range(len(self.categorical))]

    @cached_property
    def class_vocabulary(self) -> Vocabulary:
        return Vocabulary(as_list(self.classes), gap=len(self.classes))  # "None" is no gap here

    def encode(self, table: Table) -> Numbers:
        """Features x samples, with NaN for a missing value. Text is read as its feature's kind."""
        if not (isinstance(table.columns, list) or self.vocabularies or self.dates):
            return table.columns
        columns = cast(Any, table.columns).toarray() if table.is_sparse else table.columns
        rows, known, names = list(columns), self.vocabularies, self.features
        for position, column in enumerate(rows):
            if column is None:
                rows[position] = np.zeros(table.rows, np.int8)
            elif position in known:
                coded = column if type(column) is Coded else as_coded(column)
                rows[position] = known[position].codes(coded, names[position])
            elif not isinstance(column, np.ndarray) or position in self.dates:
                rows[position] = self._numbers(position, column)
        matrix = np.array(rows)
        if not self.vocabularies or matrix.min(initial=0) >= 0:
            return matrix
        missing = matrix == -1
        missing[[position not in self.vocabularies for position in range(len(rows))]] = False
        if missing.any():
            matrix = matrix.astype(np.result_type(matrix, np.float32), copy=False)
            matrix.reshape(-1)[np.flatnonzero(missing)] = np.nan
        return matrix

    def unseen(self, table: Table) -> dict[str, list[Any]]:
        """For each feature that has any, the categories in `table` that training did not see."""
        found = {}
        for position, known in self.vocabularies.items():
            name, values = self.features[position], as_coded(table.columns[position]).values
            if new := [value for value in values if known.code(value, name) == len(known.values)]:
                found[name] = new
        return found

    def merged_categories(self, table: Table, spans: list[float]) -> list[int]:
        """The integer categories that the core, which found these `spans`, may have merged."""
        return [
            position
            for position in compress(range(len(spans)), self.categorical)
            if spans[position] > limits.MAX_CATEGORY_CODE
            and not table.is_sparse
            and isinstance(column := table.columns[position], np.ndarray)
            and column.dtype.kind in "iu"
            and exceeds_float64(column)
        ]

    def _learn(self, position: int, column: Column) -> None:
        if isinstance(column, Dates) and not self.categorical[position]:
            self.dates.add(position)
        elif not isinstance(column, np.ndarray):
            self._learn_values(position, as_coded(column))
        elif column[0] != column[0] and np.isnan(column).all():
            self.empty.add(position)

    def _learn_values(self, position: int, column: Coded) -> None:
        values = [value for value in column.values if value is not None]
        name = self.features[position]
        chosen = column.declared or self.categorical[position]
        if not values:
            self.empty.add(position)
        elif chosen or all_are(values, (*TEXT, bool, np.bool_)):
            limits.check_limit(len(values), limits.MAX_CATEGORIES, f"categories in column {name!r}")
            self.categorical[position] = True
            self.vocabularies[position] = Vocabulary.of_categories(values, column.codes)
        elif not all_are(values, NUMBER):
            examples = {type(value): value for value in reversed(values)}.values()
            raise ValueTypeError(
                f"column {name!r} holds values such as {' and '.join(map(repr, examples))}; make"
                " them all numbers or all strings, or list the column in categorical_features"
            )

    def _numbers(self, position: int, column: Column) -> Numbers:
        dated = position in self.dates
        if isinstance(column, Dates) and dated:
            return column.seconds
        coded, name = as_coded(column), self.features[position]
        if position in self.empty:
            return np.full(len(coded.codes), np.nan, np.float32)
        if self.categorical[position]:  # where TRUE is 1
            coded = Coded(coded.codes, list(map(meaning, coded.values)))
        return as_dates(coded, name).seconds if dated else as_numbers(coded, name)


def chosen_columns(given: Any, table: Table) -> list[bool]:
    """For each column, whether `categorical_features` names it."""
    count = table.width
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


def _label_array(labels: list[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    # scikit-learn's metrics refuse numbers held as objects.
    if dtype.kind == "O" and (
        all_are(labels, (int, np.integer, np.bool_)) or all_are(labels, (float,))
    ):
        dtype = np.array(labels).dtype
    return np.fromiter(labels, object if dtype.kind == "T" else dtype, len(labels))
