"""Arrays, nested lists and data frames, cut into columns without copying numbers."""

import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse

from platform_plugins.arrays import Numbers, as_numbers, is_tensor
from platform_plugins.errors import InputError
from platform_plugins.sklearn.columns import Column, from_numpy, from_pandas, from_polars


@dataclass(slots=True)
class Table:
    columns: Numbers | list[Column]  # one features x samples array, if all are of one number type
    rows: int
    names: list[str] | None = None


def as_table(X: Any) -> Table:
    if type(X) is not np.ndarray:
        if is_of(X, "pandas", "DataFrame"):
            return _pandas_table(X)
        if is_of(X, "polars", "DataFrame"):
            return Table(list(map(from_polars, X.get_columns())), len(X), X.columns)
        if is_of(X, "pyarrow", "Table"):
            return _pandas_table(X.to_pandas(integer_object_nulls=True))
        if is_of(X, "polars", "LazyFrame"):
            raise InputError("a lazy frame has no rows yet; pass the result of its collect()")
        if issparse(X):
            raise InputError("sparse input is not supported; pass X.toarray()")
        X = as_array(X, "X")
    if X.ndim != 2:
        raise InputError(
            f"X must be samples x features, but has shape {X.shape}. Reshape your data with"
            " X.reshape(-1, 1) if it is one feature, or X.reshape(1, -1) if it is one sample"
        )
    return Table(X.T if X.dtype.kind in "biuf" else list(map(from_numpy, X.T)), len(X))


def as_array(data: Any, name: str) -> NDArray[Any]:
    if is_tensor(data):
        return as_numbers(data, name, data.ndim)
    if isinstance(data, np.ma.MaskedArray):
        gap: Any = np.nan if data.dtype.kind == "f" else None
        return np.where(np.ma.getmaskarray(data), gap, np.asarray(data.data))
    try:
        array = np.asarray(data)
    except ValueError as error:
        raise InputError(f"{name} is not rectangular: {error}") from None
    # NumPy turns the numbers in a list into text if any text stands beside them.
    if array.dtype.kind in "SU" and isinstance(data, list | tuple):
        return np.array(data, dtype=object)
    return array


def is_of(data: Any, library: str, kind: str) -> bool:
    module = sys.modules.get(library)  # there can be no such object unless it was imported
    return module is not None and isinstance(data, getattr(module, kind))


def _pandas_table(frame: Any) -> Table:
    names = _checked_names(frame.columns.tolist())
    # Making a Series of each column, the public way, takes longer than predicting does.
    arrays = list(frame._iter_column_arrays())
    if (
        set(map(type, arrays)) == {np.ndarray}
        and len({array.dtype for array in arrays}) == 1
        and arrays[0].dtype.kind in "iuf"
    ):
        return Table(frame.to_numpy().T, len(frame), names)
    return Table(list(map(from_pandas, arrays)), len(frame), names)


def _checked_names(names: list[Any]) -> list[str] | None:
    """As in scikit-learn, only strings count as names."""
    textual = {issubclass(kind, str) for kind in set(map(type, names))}
    if True not in textual:
        return None
    if False in textual:
        raise InputError("only some column names are strings; use X.columns.astype(str)")
    if len(set(names)) < len(names):
        raise InputError(f"the column name {Counter(names).most_common(1)[0][0]!r} is used twice")
    return names
