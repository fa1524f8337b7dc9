"""The container: an uncompressed `.npz` of flat arrays, which ends in its own SHA-256."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from platform_plugins.errors import InputError

MAGIC = b"PK\x03\x04"
_DIGEST_SIZE = 64  # in hexadecimal digits
_ZIP_ERRORS = (zipfile.BadZipFile, EOFError, KeyError, OverflowError, RuntimeError, ValueError)


def pack(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Equal arrays give equal bytes: no date is recorded."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = bytes(_DIGEST_SIZE)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                npy.write_array_header_1_0(member, npy.header_data_from_array_1_0(array))
                member.write(array.view(np.uint8).data)  # which `write_array` would copy twice
    with buffer.getbuffer() as content:
        content[-_DIGEST_SIZE:] = _digest(content)
    return buffer.getvalue()


class Archive:
    def __init__(self, content: bytes) -> None:
        self._content = content
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _ZIP_ERRORS:
            raise InputError("it is cut short or changed") from None

    def check_digest(self) -> None:
        if self._content[-_DIGEST_SIZE:] != _digest(memoryview(self._content)):
            raise InputError("its checksum does not match, so it was changed after it was saved")

    def array(self, name: str) -> NDArray[Any]:
        """Its size comes from the bytes present, never from a declared one."""
        try:
            entry = self._zip.getinfo(f"{name}.npy")
            member = self._zip.read(entry) if entry.compress_type == zipfile.ZIP_STORED else None
        except _ZIP_ERRORS:
            raise InputError(f"{name}.npy is absent, cut short or changed") from None
        if member is None:
            raise InputError(f"{name}.npy is compressed, which a saved model never is")
        try:
            npy.read_magic(header := io.BytesIO(member))
            shape, _, dtype = npy.read_array_header_1_0(header)
            return np.frombuffer(member, dtype, offset=header.tell()).reshape(*shape[:1])
        except (SyntaxError, TokenError, TypeError, ValueError):
            raise InputError(f"{name}.npy has the wrong type or size") from None

    def records(self, name: str) -> dict[str, NDArray[Any]]:
        array = self.array(name)
        return {field: array[field] for field in array.dtype.names or ()}


def _digest(content: memoryview) -> bytes:
    return hashlib.sha256(content[:-_DIGEST_SIZE]).hexdigest().encode()
