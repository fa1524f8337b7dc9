"""The one place where users' files become text, and the wording of errors about them."""

import os
import re
from pathlib import Path
from typing import TypeAlias, TypeVar

import msgspec

from platform_plugins.errors import InputError

AnyPath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
# No text file holds these, which leaves them free to stand in for quoted characters.
_BINARY = "\0\1\2\3\4\5"


def read_text(path: AnyPath) -> str:
    """A file saved as UTF-8, UTF-16 or Windows-1252, with "\\n" ending its lines."""
    import charset_normalizer

    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise file_error(path, f"cannot be read: {error.strerror}") from None
    readings = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
    )
    # Its own ranking is for prose: on a table it can take valid UTF-8 for Windows-1252.
    decoded = min(readings, key=lambda reading: _ENCODINGS.index(reading.encoding), default=None)
    if decoded is None or any(character in str(decoded) for character in _BINARY):
        raise file_error(path, "is not text in an encoding that can be read; save it as UTF-8")
    return str(decoded).replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: AnyPath, type: type[T]) -> T:
    """A JSON file, checked against `type`."""
    content = read_text(path).encode()
    try:
        return msgspec.json.decode(content, type=type)
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)$", str(error))
        if offset is None:
            raise file_error(path, str(error) if content.strip() else "is empty") from None
        line = content.count(b"\n", 0, int(offset[1])) + 1
        raise file_error(path, str(error)[: offset.start()], line) from None
    except RecursionError:
        raise file_error(path, "the JSON is nested too deeply") from None


def file_error(path: AnyPath, problem: str, line: int | None = None) -> InputError:
    place = os.fspath(path) if line is None else f"{os.fspath(path)}, line {line}"
    return InputError(f"{place}: {problem}")
