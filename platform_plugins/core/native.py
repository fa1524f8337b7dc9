"""The one doorway to the C core: no other module touches cffi."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.core._native import ffi, lib

__all__ = ["check", "lib", "pointer"]

_ARRAY_TYPES = {
    np.dtype(dtype): ffi.typeof(f"{name}[]")
    for dtype, name in [
        (np.uint8, "uint8_t"),
        (np.int32, "int32_t"),
        (np.uint32, "uint32_t"),
        (np.int64, "int64_t"),
        (np.float32, "float"),
        (np.float64, "double"),
    ]
}


def pointer(array: NDArray[Any] | None) -> Any:
    """A typed pointer, so that cffi refuses an array whose dtype is not what C declares."""
    if array is None:
        return ffi.NULL
    if not array.flags.aligned:
        raise TypeError("the core needs aligned arrays")
    return ffi.from_buffer(_ARRAY_TYPES[array.dtype], array)  # which insists on C order


def check(status: int) -> None:
    if status == lib.PP_NO_MEMORY:
        raise MemoryError("the core could not allocate memory")
