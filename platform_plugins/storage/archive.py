"""The container: an uncompressed `.npz` of flat arrays, which ends in its own SHA-256."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.errors import InputError

MAGIC = b"PK\x03\x04"
_DIGEST_SIZE = 64  # in hexadecimal digits
_NPY_MAGIC = b"\x93NUMPY\x01\x00"
_NPY_PREFIX_SIZE = len(_NPY_MAGIC) + 2  # the header's length follows the magic
_NPY_ALIGNMENT = 64
_ZIP_ERRORS = (zipfile.BadZipFile, EOFError, KeyError, OverflowError, RuntimeError, ValueError)


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Equal arrays give equal bytes: no date is recorded."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = bytes(_DIGEST_SIZE)
        for name, array in arrays.items():
            header = _npy_header(array.dtype, len(array))
            header += b" " * (-(_NPY_PREFIX_SIZE + len(header) + 1) % _NPY_ALIGNMENT) + b"\n"
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                member.write(_NPY_MAGIC + len(header).to_bytes(2, "little") + header)
                member.write(np.ascontiguousarray(array).view(np.uint8).data)
    with buffer.getbuffer() as content:
        content[-_DIGEST_SIZE:] = _digest(content)
    return buffer.getvalue()


def check_digest(content: bytes) -> None:
    if content[-_DIGEST_SIZE:] != _digest(memoryview(content)):
        raise InputError("its checksum does not match, so it was changed after it was saved")


def unpack(content: bytes, name: str, dtype: np.dtype[Any]) -> NDArray[Any]:
    """One read-only array. Its size comes from the bytes present, never from a declared one."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entry = archive.getinfo(f"{name}.npy")
            stored = entry.compress_type == zipfile.ZIP_STORED
            member = archive.read(entry) if stored else None
    except _ZIP_ERRORS:
        raise InputError(f"{name}.npy is absent, cut short or changed") from None
    if member is None:
        raise InputError(f"{name}.npy is compressed, which a saved model never is")
    start = _NPY_PREFIX_SIZE + int.from_bytes(member[len(_NPY_MAGIC) : _NPY_PREFIX_SIZE], "little")
    count, spare = divmod(len(member) - start, dtype.itemsize)
    header = member[_NPY_PREFIX_SIZE:start].rstrip()
    if spare or count < 0 or header != _npy_header(dtype, count):
        raise InputError(f"{name}.npy has the wrong type or size")
    return np.require(np.frombuffer(member, dtype, count, start), requirements="A")


def _npy_header(dtype: np.dtype[Any], count: int) -> bytes:
    description = dtype.descr if dtype.names else dtype.str
    return f"{{'descr': {description!r}, 'fortran_order': False, 'shape': ({count},), }}".encode()


def _digest(content: memoryview) -> bytes:
    return hashlib.sha256(content[:-_DIGEST_SIZE]).hexdigest().encode()
