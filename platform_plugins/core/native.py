"""The one doorway to the C core: no other module touches cffi."""

import os
from collections.abc import Callable
from types import TracebackType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from platform_plugins.core._native import ffi
from platform_plugins.core._native import lib as lib
from platform_plugins.errors import InputError

new = ffi.new


def _record_type(name: str) -> np.dtype[np.void]:
    """The NumPy twin of one of the header's structs."""
    kinds = {"double": "<f8", "int32_t": "<i4", "int64_t": "<i8"}
    return np.dtype([(key, kinds[field.type.cname]) for key, field in ffi.typeof(name).fields])


TREE, NODE, SHARE = map(_record_type, ["pp_tree", "pp_node", "pp_share"])

_MATRIX_TYPES: dict[np.dtype[Any], int] = {
    np.dtype(name.removeprefix("PP_").lower()): code
    for name, code in {**ffi.typeof("pp_type").relements, "PP_BOOL": lib.PP_UINT8}.items()
}

_MATRIX_POINTER, _DOUBLES = ffi.typeof("pp_matrix *"), ffi.typeof("double[]")

_C_TYPES: list[tuple[DTypeLike, str]] = [
    (np.bool_, "uint8_t"),
    (np.int32, "int32_t"),
    (np.uint32, "uint32_t"),
    (np.int64, "int64_t"),
    (np.float32, "float"),
    (np.float64, "double"),
    (TREE, "pp_tree"),
    (NODE, "pp_node"),
    (SHARE, "pp_share"),
]
_ARRAY_TYPES = {np.dtype(dtype): ffi.typeof(f"{name}[]") for dtype, name in _C_TYPES}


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
    if status == lib.PP_INTERRUPTED:  # and a second signal made `Control` lose the first's error
        raise KeyboardInterrupt


def records(
    address: Any, start: int, end: int, dtype: np.dtype[np.void], *, take: bool
) -> NDArray[np.void]:
    """The core's records, read-only: a copy, or the very memory if the core has given it up."""
    buffer = ffi.buffer(owned(address, lib.pp_free) if take else address, end * dtype.itemsize)
    if take:
        return np.ndarray(
            end - start, dtype, memoryview(buffer).toreadonly(), start * dtype.itemsize
        )
    return np.frombuffer(buffer[start * dtype.itemsize :], dtype)


def owned(address: Any, free: Callable[[Any], None]) -> Any:
    """An object of the core's that is freed with its last reference."""
    return ffi.gc(address, free)


def sorted_by_feature(sparse: Any) -> Any:
    """A SciPy matrix as CSR, each cell once and in order. The original is left as it is."""
    try:
        sparse = type(sparse)(sparse)  # shares the arrays, but not what SciPy remembers of them
        if hasattr(sparse, "check_format"):
            sparse.check_format()
    except ValueError as error:
        raise InputError(f"X is a malformed sparse matrix: {error}") from error
    sparse = sparse.tocsr()
    if not sparse.has_canonical_format:
        sparse = sparse.copy()
        sparse.sum_duplicates()
    return sparse


class Matrix:
    """A features x samples array as the core reads it: in place, whatever its strides.

    A SciPy sparse matrix stays sparse, and is converted only if it is not stored by feature.
    """

    def __init__(self, array: Any) -> None:
        numbering: tuple[Any, ...] = ()
        if not isinstance(array, np.ndarray):
            sparse = sorted_by_feature(array)
            starts = np.require(sparse.indptr, np.int64, ["C", "A"])
            numbering = pointer(starts), pointer(np.require(sparse.indices, np.int32, ["C", "A"]))
            array = np.ascontiguousarray(sparse.data)
        if (code := _MATRIX_TYPES.get(array.dtype)) is None:
            array, code = array.astype(np.float64), lib.PP_FLOAT64
        layout = (*sparse.shape, 0, 0, *numbering) if numbering else array.shape + array.strides
        self._parts = array, layout  # keeps the memory alive
        if array.flags.c_contiguous:
            data = ffi.from_buffer(array)
        elif array.flags.f_contiguous:
            data = ffi.from_buffer(array.T)
        else:
            data = ffi.cast("char *", array.ctypes.data)
        self.struct = new(_MATRIX_POINTER, (data, code, *layout))


def supported_kernels() -> list[str]:
    """The instruction sets that this processor can run, slowest first."""
    return ["portable", "avx2", "avx512"][: lib.pp_best_kernel() + 1]


def _first_kernel() -> int:
    names = supported_kernels()
    name = os.environ.get("PLATFORM_PLUGINS_KERNEL") or names[-1]
    if name not in names:
        raise InputError(f"PLATFORM_PLUGINS_KERNEL is {name!r}; this processor runs {names}")
    return names.index(name)


kernel = _first_kernel()


class Control:
    """How calls into the core run, and what interrupted one."""

    def __init__(self, threads: int, interruptible: bool = True) -> None:
        self._raised: list[BaseException] = []
        self._context = ffi.new_handle(self._raised)
        watch = _CHECK_SIGNALS if interruptible else ffi.NULL
        self.struct = new("pp_control *", (kernel, threads, watch, self._context))

    def cancel(self) -> None:
        """Ends the calls that other threads are making, which no signal reaches."""
        self._raised.append(KeyboardInterrupt())

    def check(self, status: int) -> None:
        if status:
            if self._raised:
                raise self._raised[0]
            check(status)


_brief_controls: dict[int, Control] = {}


def brief_control() -> Control:
    """For a call too short to share or to interrupt. It holds no state, so all callers share it."""
    return _brief_controls.get(kernel) or _brief_controls.setdefault(kernel, Control(1, False))


def vote_row(voter: Any, row: Any, total: float, votes: Any, shares: NDArray[np.float64]) -> bool:
    """Fills `shares` from a features x 1 array, with the least overhead. False if it cannot."""
    if (code := _MATRIX_TYPES.get(row.dtype)) is None:
        return False
    control, sums = brief_control().struct, ffi.NULL if votes is None else pointer(votes)
    out = ffi.from_buffer(_DOUBLES, shares)
    if status := lib.pp_vote_row(
        voter, row.tobytes(), code, len(row), row.itemsize, total, control, sums, out
    ):
        check(status)
    return True


def _keep_interruption(_: object, error: BaseException, traceback: TracebackType) -> None:
    ffi.from_handle(traceback.tb_frame.f_locals["context"]).append(error)


@ffi.def_extern(error=1, onerror=_keep_interruption)  # type: ignore[untyped-decorator]
def pp_check_signals(context: Any) -> int:
    """Merely entering Python runs pending signal handlers, such as Ctrl-C's."""
    return len(ffi.from_handle(context))


_CHECK_SIGNALS = lib.pp_check_signals
