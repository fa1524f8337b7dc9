"""A column of any library as either plain numbers, or codes into its distinct values."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Numbers
from platform_plugins.errors import InputError
from platform_plugins.limits import MAX_CATEGORY_CODE
from platform_plugins.storage.values import as_list

Codes: TypeAlias = NDArray[np.signedinteger[Any]]

NUMBER = (Real, Decimal, np.bool_)
TEXT = (str, bytes)


class ValueTypeError(InputError, TypeError):
    """A value is of a type that a model cannot use."""


@dataclass(slots=True)
class Coded:
    codes: Codes  # positions in `values`; -1 is missing
    distinct: Any  # a list or a pandas Index, in any order; some values may not occur
    declared: bool = False  # whether the column's type says that these are categories

    @property
    def values(self) -> list[Any]:
        if type(self.distinct) is list:
            return self.distinct
        return list(self.distinct.tolist())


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
    if type(array) is sys.modules["pandas"].Categorical:
        return Coded(array.codes, array.dtype.categories, True)
    if array.dtype.kind in "iuf":
        numbers: Numbers = array.to_numpy(np.float64, na_value=np.nan)
        if array.dtype.kind == "f" or not exceeds_float64(numbers):
            return numbers
    return factorized_by_pandas(array)


def factorized_by_pandas(array: Any) -> Coded:
    """An extension array's own method makes no Python object for each row."""
    codes, values = array.factorize()
    return Coded(codes.astype(_code_type(len(values))), values.tolist())


def from_polars(series: Any) -> Column:
    polars, dtype = sys.modules["polars"], series.dtype
    if dtype.is_float() or (dtype.is_integer() and not str(dtype).endswith("128")):
        numbers: Numbers = series.to_numpy()  # of floats, if any is null
        if dtype.is_float() or numbers.dtype.kind != "f" or not exceeds_float64(numbers):
            return numbers
    if isinstance(dtype, polars.Enum):
        values = dtype.categories.to_list()
    elif isinstance(dtype, polars.Categorical):
        return _from_shared_categories(series, dtype.categories)
    elif isinstance(dtype, polars.String):
        values = [value for value in series.unique().to_list() if value is not None]
        series = series.cast(polars.Enum(values))
    else:
        return factorized(np.fromiter(series.to_list(), object))
    return Coded(_physical(series, _code_type(len(values))), values, declared=True)


def _from_shared_categories(series: Any, categories: Any) -> Coded:
    """Polars numbers the categories of all such columns together; this keeps the column's own."""
    shared = _physical(series, np.dtype(np.intp))
    occurs = np.zeros(shared.max(initial=0) + 2, np.bool_)
    occurs[shared] = True
    present = np.flatnonzero(occurs[:-1])
    own = np.full(len(occurs), -1, _code_type(len(present)))
    own[present] = np.arange(len(present))
    return Coded(own.take(shared), [categories[code] for code in present.tolist()], declared=True)


def _physical(series: Any, code_type: np.dtype[Any]) -> Codes:
    places = series.to_physical().to_numpy()
    if places.dtype.kind == "f":
        places = np.fmax(places, -1)  # which turns NaN into -1
    codes: Codes = places.astype(code_type)
    return codes


def _code_type(count: int) -> np.dtype[Any]:
    """The narrowest that holds -1..count, since the core reads narrow types fastest."""
    return np.min_scalar_type(-count - 1)


def factorized(array: NDArray[Any]) -> Coded:
    import pandas as pd

    rows = len(array)
    if array.dtype.kind not in "biufmM":
        # Given only strings, pandas 2 would compare them as C does: up to the first "\0".
        array = np.append(array.astype(object, copy=False), [None])
    try:
        codes, values = pd.factorize(array)
    except TypeError as error:
        raise ValueTypeError(f"each argument must be a string or a number; {error}") from None
    return Coded(codes[:rows].astype(_code_type(len(values))), as_list(values))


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
        # Slices of a pandas frame share their categories, so the last translation often fits.
        self._last: tuple[Any, Codes | None] = (None, None)

    def __reduce__(self) -> tuple[Any, ...]:
        return Vocabulary, (self.values,)

    def codes(self, column: Column, name: str) -> Codes:
        """-1 for a missing value, and one past the last code for an unknown one."""
        coded = column if isinstance(column, Coded) else factorized(column)
        distinct, translation = self._last
        if coded.distinct is not distinct:
            translation = self._translation(coded.values, name)
            if type(coded.distinct) is not list:
                self._last = coded.distinct, translation
        return coded.codes if translation is None else translation.take(coded.codes)

    def _translation(self, values: list[Any], name: str) -> Codes | None:
        """None where the codes are right as they are."""
        if values == self.values:
            return None
        unknown = len(self.values)
        codes = [self._code_of.get(value, unknown) for value in values]
        if unknown in codes:
            self._refuse_other_kind(values, name)
        return np.array([*codes, -1], _code_type(unknown))

    @cached_property
    def _code_of(self) -> dict[Any, int]:
        return {value: code for code, value in enumerate(self.values)}

    @cached_property
    def _types(self) -> set[type]:
        return set(map(type, self.values))

    def _refuse_other_kind(self, values: list[Any], name: str) -> None:
        """The number 1 where the text "1" was learned is a mistake, not a new category."""
        for held, kinds, others in ("numbers", NUMBER, TEXT), ("text", TEXT, NUMBER):
            if self._types and all(issubclass(kind, kinds) for kind in self._types):
                for value in values:
                    if isinstance(value, others):
                        raise InputError(f"{name!r} held {held} in fit, but now holds {value!r}")
