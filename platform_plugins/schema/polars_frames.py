"""polars' columns. Most come through Arrow, but its numbers and categories have quicker ways."""

from collections.abc import Container
from typing import Any

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.schema.arrow import from_arrow
from platform_plugins.schema.columns import Coded, Column, code_type

_MANY_ROWS = 1_000  # from here on, Arrow's numbering of each column's categories costs too much


def polars_columns(frame: Any, unread: Container[int]) -> Numbers | list[Any]:
    import polars as pl

    dtypes = frame.dtypes
    if set(map(type, dtypes)) in ({pl.Float64}, {pl.Float32}):
        return np.asarray(frame.to_numpy()).T
    columns: list[Any] = [None] * frame.width
    is_long, shared = frame.height >= _MANY_ROWS, {}
    for position, dtype in enumerate(dtypes):
        if position in unread and type(dtype) in (pl.Categorical, pl.Enum, pl.String):
            continue
        if is_long and type(dtype) is pl.Categorical and hasattr(dtype, "categories"):
            shared[position] = dtype.categories
        else:
            columns[position] = _column(frame.to_series(position), dtype)
    if shared:
        numbers = frame.select_seq(pl.nth(list(shared)).to_physical()).get_columns()
        for (position, categories), places in zip(shared.items(), numbers, strict=True):
            own = _own_categories(places.to_numpy(), categories)
            columns[position] = own or _through_arrow(frame.to_series(position))
    return columns


def _column(series: Any, dtype: Any) -> Column:
    if dtype.is_float():
        return np.asarray(series.to_numpy())
    # Arrow has no 128-bit integers, and would be handed the addresses of Python objects.
    if dtype.is_object() or type(dtype).__name__.endswith("128"):
        return Coded.of(np.fromiter(series.to_list(), object))
    if dtype.is_integer() and not series.null_count():
        return np.asarray(series.to_numpy())
    return _through_arrow(series)


def _through_arrow(series: Any) -> Column:
    import polars as pl
    import pyarrow as pa

    return from_arrow(pa.chunked_array([series.to_arrow(compat_level=pl.CompatLevel.newest())]))


def _own_categories(places: Any, categories: Any) -> Coded | None:
    """polars numbers the categories of all columns together. None if this one's lie far apart."""
    if has_nulls := places.dtype.kind == "f":
        places = np.fmax(places, -1)  # which turns NaN into -1
    high = int(places.item(places.argmax()))
    codes = places.astype(code_type(max(high, 0)))  # early, as narrow passes are quicker
    low = codes.item(codes.view(f"u{codes.itemsize}").argmin())
    if low < 0 or (count := high - low + 1) > len(codes) / 50:
        return None
    codes -= low
    codes = (np.maximum(codes, -1) if has_nulls else codes).astype(code_type(count), copy=False)
    occurs = np.zeros(count + 1, np.bool_)
    occurs[codes[:256]] = True
    if False in occurs[:-1].tolist():
        occurs[codes] = True
    values = [categories[low + code] if occurs[code] else None for code in range(count)]
    return Coded(codes, values, declared=True)
