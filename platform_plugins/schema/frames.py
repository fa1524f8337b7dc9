"""Arrays, nested lists, tensors and data frames as typed columns, without copying numbers."""

import sys
from collections import Counter
from collections.abc import Container
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_into_dataframe
from numpy.typing import NDArray

from platform_plugins import limits
from platform_plugins.arrays import Numbers, as_numbers, is_of, is_tensor
from platform_plugins.errors import InputError
from platform_plugins.schema.arrow import from_arrow
from platform_plugins.schema.columns import Coded, Column, Dates, Table, code_type, exceeds_float64
from platform_plugins.schema.polars_frames import polars_columns
from platform_plugins.schema.schema import chosen_columns
from platform_plugins.schema.spelling import typed


def as_table(X: Any, unread: Container[int] = ()) -> Table:
    """X is samples x features. Its size is checked before any value is read.

    A frame's `unread` columns may be left as None, if their type shows that they hold text.
    """
    if type(X) is not np.ndarray:
        if is_of(X, "pandas", "DataFrame"):
            return _pandas_table(X, unread)
        if is_of(X, "polars", "DataFrame"):
            limits.check_shape(*X.shape)
            return Table(polars_columns(X, unread), X.height, X.columns)
        frame = nw.from_native(X, pass_through=True)
        if frame is X and hasattr(X, "__arrow_c_stream__"):  # such as a RecordBatch
            frame = nw.from_arrow(X, backend="pyarrow")
        if isinstance(frame, nw.LazyFrame):
            raise InputError("a lazy frame has no rows yet; pass the result of its collect()")
        if isinstance(frame, nw.DataFrame):
            return _arrow_table(frame)
        if not hasattr(X, "tocsr"):  # SciPy's sparse matrices stay sparse
            X = as_array(X, "X")
        elif X.dtype.kind not in "biuf":
            raise InputError(f"a sparse X must hold real numbers, not values of type {X.dtype}")
    if X.ndim != 2:
        raise InputError(
            f"X must be samples x features, but has shape {X.shape}. Reshape your data with"
            " X.reshape(-1, 1) if it is one feature, or X.reshape(1, -1) if it is one sample"
        )
    limits.check_shape(*X.shape)
    return Table(X.T if X.dtype.kind in "biuf" else list(map(_from_numpy, X.T)), X.shape[0])


def interpreted(table: Table, categorical: Any) -> Table:
    """With text that spells numbers or dates read as those, unless `categorical` picks it."""
    if isinstance(table.columns, list):
        for position, chosen in enumerate(chosen_columns(categorical, table)):
            if isinstance(column := table.columns[position], Coded) and not column.declared:
                table.columns[position] = (
                    replace(column, declared=True) if chosen else typed(column)
                )
    return table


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


def from_pandas(array: Any) -> Column:
    """`array` is what a Series holds: a NumPy array or an extension array."""
    if isinstance(array, np.ndarray):
        return array if array.dtype.kind in "iuf" else _from_numpy(array)
    if type(array) is sys.modules["pandas"].Categorical:
        return Coded(array.codes, array.dtype.categories, True)
    if array.dtype.kind == "M":
        moments = sys.modules["pandas"].DatetimeIndex(array)
        return Dates.of((moments.tz_convert(None) if moments.tz else moments).to_numpy())
    if array.dtype.kind in "iuf":
        numbers: Numbers = array.to_numpy(np.float64, na_value=np.nan)
        if array.dtype.kind == "f" or not exceeds_float64(numbers):
            return numbers
    if array.dtype.type is str and getattr(array.dtype, "storage", None) == "pyarrow":
        return from_arrow(array.__arrow_array__())
    codes, values = array.factorize()  # which makes no Python object for each row
    return Coded(codes.astype(code_type(len(values))), values.tolist())


def _from_numpy(array: NDArray[Any]) -> Column:
    kind = array.dtype.kind
    if kind in "iuf":
        return array
    if kind == "b":
        return Coded(array.astype(np.int8), [False, True], declared=True)
    if kind == "c":
        raise InputError("Complex data not supported")
    return Dates.of(array) if kind == "M" else Coded.of(array)


def _pandas_table(frame: Any, unread: Container[int]) -> Table:
    rows, names = len(frame), _checked_names(header := frame.columns.tolist())
    limits.check_shape(rows, len(header))
    # Each public way makes a Series of every column, which takes longer than predicting does.
    arrays = list(frame._iter_column_arrays())
    if (
        set(map(type, arrays)) == {np.ndarray}
        and len({array.dtype for array in arrays}) == 1
        and arrays[0].dtype.kind in "iuf"
    ):
        return Table(frame.to_numpy().T, rows, names)
    columns = [
        None if position in unread and array.dtype.type is str else from_pandas(array)
        for position, array in enumerate(arrays)
    ]
    return Table(columns, rows, names)


def _arrow_table(frame: Any) -> Table:
    import pyarrow as pa

    limits.check_shape(*frame.shape)
    columns = list(map(from_arrow, pa.table(frame).columns))
    return Table(columns, len(frame), _checked_names(frame.columns))


def names_of(X: Any) -> list[str] | None:
    return _checked_names(list(nw.from_native(X).columns)) if is_into_dataframe(X) else None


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
