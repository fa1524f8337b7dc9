"""Dates and times, however they are written or held, as seconds since 1970 in UTC."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Any

import numpy as np

_EPOCH, _UTC_EPOCH = datetime(1970, 1, 1), datetime(1970, 1, 1, tzinfo=UTC)
_ISO = re.compile(
    r"\d{4}-(?:\d\d-\d\d|W\d\d(?:-\d)?)(?:[T ]\d\d.*)?|\d{8}T\d{4}\S*"
    r"|(\d{4}-\d\d)|(\d\d?:\d\d(?::\d\d\S*)?)"
)
_LOCAL = re.compile(
    r"(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}|\d\d?/\d\d?/\d\d"
    r"|[0-3]\d([-.])[0-3]\d\3\d\d|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d(?:\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?,? \d{4})(?: \d\d?:\d\d.*)?"
    r"|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|\w*ber)?"
    r"[- ]\d{4}"
)
_DAYS = ["%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"]
_DAYS += ["%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%b %Y", "%B %Y"]
_CLOCKS = ["", " %H:%M", " %H:%M:%S", " %H:%M:%S %f", " %I:%M %p", " %I:%M:%S %p"]
_PUNCTUATION = str.maketrans("-/.,", "    ")


def seconds(value: Any) -> float | None:
    """Of a date object or ISO 8601 text; a time of day is one on 1 January 1970. Else None."""
    if isinstance(value, str):
        iso = _ISO.fullmatch(value)
        if iso is None:
            return None
        try:
            if iso[2]:
                value = time.fromisoformat(f"0{value}" if value[1] == ":" else value)
            else:
                value = datetime.fromisoformat(
                    f"{value}-01" if iso[1] else value.removesuffix(" UTC")
                )
        except ValueError:
            return None
    elif isinstance(value, np.datetime64):
        value = value.astype("M8[us]").item()
    if isinstance(value, time):
        value = datetime.combine(_EPOCH, value)
    elif not isinstance(value, date):
        return None
    elif not isinstance(value, datetime):
        value = datetime.combine(value, time())
    elapsed: float = (value - (_EPOCH if value.tzinfo is None else _UTC_EPOCH)).total_seconds()
    return elapsed


def looks_like_date(value: Any) -> bool:
    return seconds(value) is not None or (isinstance(value, str) and bool(_LOCAL.fullmatch(value)))


def readings(values: Sequence[Any]) -> list[list[float]]:
    """Each different way to read all of `values` as moments: 01/02/2024 alone has two."""
    if not all(map(looks_like_date, values[:1])):
        return []
    known = list(map(seconds, values))
    local = [value for value, moment in zip(values, known, strict=True) if moment is None]
    if not all(map(looks_like_date, local)):
        return []
    found: list[list[float]] = []
    for day in _DAYS if local else _DAYS[:1]:
        with suppress(ValueError):
            read = _in_layout(local, day)
            reading = [next(read) if moment is None else moment for moment in known]
            if reading not in found:
                found.append(reading)
    return found


def parsed(text: str, layout: str) -> datetime | None:
    try:
        return datetime.strptime(text, layout)
    except (ValueError, re.error):
        return None


def _in_layout(texts: list[str], day: str) -> Iterator[float]:
    """Spreadsheets leave out the clock at midnight, so each text may have its own."""
    layouts = [day + clock for clock in _CLOCKS]
    for text in texts:
        for layout in layouts:
            if moment := parsed(text.translate(_PUNCTUATION), layout):
                break
        else:
            raise ValueError(text)
        layouts.sort(key=layout.__ne__)  # the one that fitted is tried first
        yield (moment - _EPOCH).total_seconds()
