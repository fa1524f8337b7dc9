"""Opening a file as whatever its content shows it to be. Its name says nothing."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platform_plugins import limits
from platform_plugins.datasets.arff import is_arff, open_arff
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.library_formats import (
    is_libsvm,
    open_libsvm,
    open_parquet,
    open_workbook,
)
from platform_plugins.datasets.sheet import Sheet
from platform_plugins.datasets.text import FileError, decoded, naming, read_bytes
from platform_plugins.wording import shown_all

STANDARD_INPUT = "-"
_PIECE_BYTES = 1 << 24
_ZIP, _OLD_WORKBOOK = b"PK\3\4", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
_PACKED_ENDINGS = (".gz", ".bz2", ".xz", ".zst", ".zip")


def _open_zstd(file: io.BytesIO) -> Any:
    import pyarrow as pa

    return pa.CompressedInputStream(file, "zstd")


_UNPACKERS: dict[bytes, Callable[[io.BytesIO], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"\x28\xb5\x2f\xfd": _open_zstd,
}


def name_of(path: Path) -> str:
    """What a file's data set is called."""
    if str(path) == STANDARD_INPUT:
        return "stdin"
    return Path(path.stem).stem if path.suffix.lower() in _PACKED_ENDINGS else path.stem


@contextmanager
def opened(path: Path, features: Sequence[str] | None = None) -> Iterator[Sheet]:
    """To predict, give the model's `features`. Then a row of empty cells is a row, too."""
    with naming("standard input" if str(path) == STANDARD_INPUT else path):
        yield _sheet(path, features)


def _sheet(path: Path, features: Sequence[str] | None) -> Sheet:
    if str(path) == STANDARD_INPUT:
        content = sys.stdin.buffer.read() if sys.stdin else b""
    else:
        content = read_bytes(path)
    try:
        content = _unpacked(content)
    except _DAMAGE as error:
        raise FileError(f"cannot be unpacked: {error}") from None
    if content.startswith(b"PAR1") and b"\0" in content:
        return open_parquet(content)
    if content.startswith((_ZIP, _OLD_WORKBOOK)):
        return open_workbook(content, features)
    text = decoded(content)
    del content
    if is_arff(text):
        return open_arff(text)
    if re.match(r'[\s[]*+\{\s*+"[^"]*+"\s*+:', text):
        raise FileError("is JSON, which is not read as a table; save it as CSV or Parquet")
    if is_libsvm(text):
        return open_libsvm(text, features or ())
    return open_delimited(text, features)


def _unpacked(content: bytes) -> bytes:
    """A workbook is a zip file too, but stays as it is."""
    packed = io.BytesIO(content)
    for signature, unpacker in _UNPACKERS.items():
        if re.match(signature, content):
            return _within_limit(unpacker(packed), packed)
    if not content.startswith(_ZIP):
        return content
    archive = zipfile.ZipFile(packed)
    _check_size(sum(member.file_size for member in archive.infolist()), len(content))
    # Neither folders nor the hidden files that macOS adds.
    names = [name for name in archive.namelist() if not re.search(r"(^|/)(\.|$)", name)]
    if _WORKBOOK_PARTS.intersection(names):
        return content
    if len(names) != 1:
        raise FileError(f"it must hold one file, but holds {shown_all(names) or 'none'}")
    return _within_limit(archive.open(names[0]), packed)


def _within_limit(stream: Any, packed: io.BytesIO) -> bytes:
    unpacked = io.BytesIO()
    with stream:
        while unpacked.write(stream.read(_PIECE_BYTES)):
            _check_size(unpacked.tell(), packed.tell())
    return unpacked.getvalue()


def _check_size(size: int, packed_size: int) -> None:
    most, factor = limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKING_FACTOR
    if size > max(most, factor * packed_size):
        limit = f"{most:,} bytes and {factor} times its size"
        raise FileError(f"it unpacks to more than the limit of {limit}; unpack it first")
