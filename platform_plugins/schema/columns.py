"""Typed columns: what files, data frames, arrays and tensors all become."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.errors import InputError
from platform_plugins.limits import MAX_CATEGORY_CODE

Codes: TypeAlias = NDArray[np.signedinteger[Any]]

NUMBER = (Real, Decimal, np.bool_)
TEXT = (str, bytes)


class ValueTypeError(InputError, TypeError):
    """A value is of a type that a model cannot use."""


@dataclass(slots=True)
class Coded:
    """Values of any type, each held once. These codes are the column's own, never a model's."""

    codes: Codes  # positions in `values`; -1 is missing
    distinct: Any  # a list or a pandas Index, in any order; some may not occur, or be None
    declared: bool = False  # whether its source says that these are categories, whatever they hold
    _listed: list[Any] | None = field(default=None, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, array: NDArray[Any], declared: bool = False) -> Self:
        """The values in order of first appearance. None, NaN and NaT are missing."""
        import pandas as pd

        rows = len(array)
        if array.dtype.kind not in "biufmM":
            # Given only strings, pandas 2 would compare them as C does: up to the first "\0".
            array = np.append(array.astype(object, copy=False), [None])
        try:
            codes, values = pd.factorize(array)
        except TypeError as error:
            raise ValueTypeError(f"each argument must be a string or a number; {error}") from None
        return cls(codes[:rows].astype(code_type(len(values))), as_list(values), declared)

    @property
    def values(self) -> list[Any]:
        if self._listed is None:
            self._listed = self.distinct if type(self.distinct) is list else self.distinct.tolist()
        return self._listed

    def spread(self, numbers: Sequence[float] | Floats) -> Floats:
        """Each row's entry in `numbers`, which has one for each value; NaN where it is missing."""
        return np.append(np.asarray(numbers, np.float64), np.nan).take(self.codes)

    def numbers(self) -> Floats:
        """The codes, with NaN for a missing value."""
        return self.spread(range(len(self.distinct)))

    def appearances(self) -> NDArray[np.intp]:
        """The codes that occur, in order of first appearance."""
        rows = len(self.codes)
        first = np.full(len(self.distinct) + 1, rows)
        first[self.codes[::-1]] = np.arange(rows - 1, -1, -1)  # the last assignment stays
        return np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < rows)]

    def by_appearance(self) -> "Coded":
        """Only the values that occur, coded as the platform does."""
        order, values = self.appearances(), self.values
        codes = np.full(len(values) + 1, -1, code_type(len(order)))
        codes[order] = np.arange(len(order))
        return Coded(codes.take(self.codes), [values[code] for code in order], self.declared)


@dataclass(slots=True)
class Dates:
    seconds: Floats  # since 1970 in UTC, which a time without a zone is taken to be; NaN is missing
    moments: NDArray[np.datetime64] | None = None  # as they were given, to serve as categories

    @classmethod
    def of(cls, moments: NDArray[np.datetime64]) -> Self:
        """A moment gives the same seconds in any unit."""
        elapsed = moments.astype("M8[us]") - np.datetime64(0, "us")
        return cls(elapsed / np.timedelta64(1, "s"), moments)


Column: TypeAlias = Numbers | Coded | Dates  # among numbers, NaN is missing


@dataclass(slots=True)
class Table:
    # Numbers that are all of one type may be one features x samples array, which may be sparse.
    columns: Numbers | list[Any]  # each a `Column`, or None if no one will read it
    rows: int
    names: list[str] | None = None

    @property
    def width(self) -> int:
        return len(self.columns) if isinstance(self.columns, list) else int(self.columns.shape[0])

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.columns, (list, np.ndarray))

    def name(self, position: int) -> str:
        return f"x{position}" if self.names is None else self.names[position]


def as_coded(column: Column) -> Coded:
    if isinstance(column, Dates):
        given = column.moments
        return Coded.of(np.round(column.seconds * 1e6).astype("M8[us]") if given is None else given)
    return column if isinstance(column, Coded) else Coded.of(column)


def exceeds_float64(integers: Any) -> bool:
    """Whether some are so large that float64 may merge them with their neighbours."""
    return bool(((integers > MAX_CATEGORY_CODE) | (integers < -MAX_CATEGORY_CODE)).any())


@lru_cache
def code_type(count: int) -> np.dtype[Any]:
    """The narrowest that holds -1..count, since the core reads narrow types fastest."""
    return np.min_scalar_type(-count - 1)


def as_list(array: NDArray[Any]) -> list[Any]:
    """Its values. `tolist` alone would turn nanosecond dates into integers."""
    return list(array if array.dtype.kind in "mM" else array.tolist())


def all_are(values: Sequence[Any], kinds: tuple[type, ...]) -> bool:
    others = set(map(type, values)).difference(kinds)
    return not others or all(issubclass(kind, kinds) for kind in others)
