"""The one place where users' files become text, and the wording of errors about them."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias, TypeVar

import msgspec

from platform_plugins.errors import InputError

AnyPath: TypeAlias = str | os.PathLike[str]
T = TypeVar("T")

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # our errors say it better

_BINARY = "\0\1"  # no text holds these, which leaves them free to mark places in it


class FileError(InputError):
    """A mistake in a file. Without a `path`, it is in the one that `naming` names."""

    def __init__(self, problem: str, line: int | None = None, path: AnyPath = "") -> None:
        place = os.fspath(path) + (f", line {line}" if line else "")
        super().__init__(f"{place}: {problem}" if path else problem)
        self.line, self.path = line, path


@contextmanager
def naming(path: AnyPath) -> Iterator[None]:
    """Errors inside are about this file, so the code that reads it need not know its name."""
    try:
        yield
    except InputError as error:
        if getattr(error, "path", ""):
            raise
        raise FileError(str(error), getattr(error, "line", None), path) from None


def read_text(path: AnyPath) -> str:
    with naming(path):
        return decoded(read_bytes(path))


def read_bytes(path: AnyPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise FileError(f"cannot be read: {error.strerror}") from None


def decoded(content: bytes) -> str:
    """Text saved as UTF-8, UTF-16 or Windows-1252, with "\\n" ending its lines."""
    from bs4.dammit import UnicodeDammit

    reading = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    text, marked = reading.unicode_markup, reading.detector.sniffed_encoding
    if marked and marked != reading.original_encoding:
        line = content.decode(marked, "replace").partition("\ufffd")[0].count("\n") + 1
        raise FileError(f"the file is marked as {marked}, but this line is not", line)
    is_garbled = bool(text) and reading.contains_replacement_characters
    if text is None or is_garbled or any(character in text for character in _BINARY):
        raise FileError("is not text in an encoding that can be read; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_json(path: AnyPath, type: type[T]) -> T:
    """A JSON file, checked against `type`."""
    content = read_text(path).encode()
    try:
        return msgspec.json.decode(content, type=type)
    except msgspec.DecodeError as error:
        offset = re.search(r" \(byte (\d+)\)$", str(error))
        if offset is None:
            raise FileError(str(error) if content.strip() else "is empty", path=path) from None
        line = content.count(b"\n", 0, int(offset[1])) + 1
        raise FileError(str(error)[: offset.start()], line, path) from None
    except RecursionError:
        raise FileError("the JSON is nested too deeply", path=path) from None
