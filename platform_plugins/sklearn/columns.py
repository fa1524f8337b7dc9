"""A column of any library as either plain numbers, or codes into its distinct values."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Numbers
from platform_plugins.errors import InputError
from platform_plugins.limits import MAX_CATEGORY_CODE
from platform_plugins.storage.values import as_list

NUMBER = (Real, Decimal, np.bool_)
TEXT = (str, bytes)


class ValueTypeError(InputError, TypeError):
    """A value is of a type that a model cannot use."""


@dataclass(slots=True)
class Coded:
    codes: NDArray[np.signedinteger[Any]]  # positions in `values`; -1 is missing
    values: list[Any]  # distinct, in any order; some may not occur
    declared: bool = False  # whether the column's type says that these are categories


Column: TypeAlias = Numbers | Coded


def from_numpy(array: NDArray[Any]) -> Column:
    kind = array.dtype.kind
    if kind in "iuf":
        return array
    if kind == "b":
        return Coded(array.astype(np.int8), [False, True], declared=True)
    if kind == "c":
        raise InputError("Complex data not supported")
    return factorized(array)


def from_pandas(array: Any) -> Column:
    """`array` is what a Series holds: a NumPy array or an extension array."""
    if isinstance(array, np.ndarray):
        return from_numpy(array)
    if isinstance(array, sys.modules["pandas"].Categorical):
        return Coded(array.codes, array.categories.tolist(), declared=True)
    if array.dtype.kind in "iuf":
        numbers: Numbers = array.to_numpy(np.float64, na_value=np.nan)
        if array.dtype.kind == "f" or not exceeds_float64(numbers):
            return numbers
    return factorized_by_pandas(array)


def factorized_by_pandas(array: Any) -> Coded:
    """An extension array's own method makes no Python object for each row."""
    codes, values = array.factorize()
    return Coded(codes, values.tolist())


def from_narwhals(series: Any) -> Column:
    import narwhals as nw

    dtype = series.dtype
    if dtype.is_float() or dtype.is_integer():
        numbers: Numbers = series.to_numpy()  # of floats, if any is null
        if dtype.is_float() or not series.null_count() or not exceeds_float64(numbers):
            return numbers
    coded = factorized(np.fromiter(series.to_list(), object))
    coded.declared = dtype in (nw.Categorical, nw.Enum)
    return coded


def factorized(array: NDArray[Any]) -> Coded:
    import pandas as pd

    try:
        codes, values = pd.factorize(
            array if array.dtype.kind in "biufmM" else array.astype(object)
        )
    except TypeError as error:
        raise ValueTypeError(f"each argument must be a string or a number; {error}") from None
    return Coded(codes, as_list(values))


def exceeds_float64(integers: Numbers) -> bool:
    """Whether some are so large that float64 may merge them with their neighbours."""
    return bool(((integers > MAX_CATEGORY_CODE) | (integers < -MAX_CATEGORY_CODE)).any())


def all_are(values: Sequence[Any], kinds: tuple[type, ...]) -> bool:
    return all(issubclass(kind, kinds) for kind in set(map(type, values)))


def in_order(values: list[Any]) -> list[Any]:
    """Sorted, so that no tie between categories or classes depends on the order of the rows."""
    try:
        return sorted(values)
    except TypeError:
        return sorted(values, key=lambda value: (type(value).__name__, repr(value)))


class Vocabulary:
    """The categories of a feature, or the classes. Each one's code is its position."""

    def __init__(self, values: list[Any]) -> None:
        self.values = values

    def codes(self, column: Column, name: str) -> NDArray[np.signedinteger[Any]]:
        """-1 for a missing value, and one past the last code for an unknown one."""
        coded = column if isinstance(column, Coded) else factorized(column)
        if coded.values == self.values:
            return coded.codes
        unknown = len(self.values)
        code_of = dict(zip(self.values, range(unknown), strict=True))
        codes = [code_of.get(value, unknown) for value in coded.values]
        if unknown in codes:
            self._refuse_other_kind(coded.values, name)
        return np.array([*codes, -1], np.min_scalar_type(-unknown - 1)).take(coded.codes)

    def _refuse_other_kind(self, values: list[Any], name: str) -> None:
        """The number 1 where the text "1" was learned is a mistake, not a new category."""
        for held, kinds, others in ("numbers", NUMBER, TEXT), ("text", TEXT, NUMBER):
            if self.values and all_are(self.values, kinds):
                for value in values:
                    if isinstance(value, others):
                        raise InputError(f"{name} held {held} in fit, but now holds {value!r}")
