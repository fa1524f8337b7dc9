"""Arrow's columns as typed ones. Parquet files and every data frame but pandas' come this way."""

from typing import Any

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.schema.columns import Coded, Column, Dates, code_type, exceeds_float64


def from_arrow(chunks: Any) -> Column:
    import pyarrow as pa

    array = chunks.chunk(0) if chunks.num_chunks == 1 else chunks.combine_chunks()
    kind, types = array.type, pa.types
    if types.is_floating(kind) or types.is_integer(kind):
        numbers = _numbers(array)
        if types.is_floating(kind) or not (array.null_count and exceeds_float64(numbers)):
            return numbers
    if types.is_timestamp(kind) or types.is_date(kind):
        return Dates.of(array.to_numpy(zero_copy_only=False))
    if types.is_nested(kind) or types.is_null(kind) or isinstance(kind, pa.BaseExtensionType):
        return Coded.of(np.fromiter(array.to_pylist(), object))
    declared = types.is_dictionary(kind) or types.is_boolean(kind)
    if not types.is_dictionary(kind):
        array = array.dictionary_encode()
    values, places = array.dictionary.to_pylist(), _numbers(array.indices)
    if array.null_count:
        places = np.fmax(places, -1)  # which turns NaN into -1
    return Coded(places.astype(code_type(len(values))), values, declared)


def _numbers(array: Any) -> Numbers:
    """Floats, if any is null. Arrow's `to_numpy` would import pandas, which doubles a short run."""
    import pyarrow as pa

    if not array.null_count:
        return np.from_dlpack(array)
    if pa.types.is_float16(array.type):
        array = array.cast(pa.float32())
    return np.asarray(pa.RecordBatch.from_arrays([array], [""]).to_tensor(null_to_nan=True))[:, 0]
