"""Labels, categories and hyperparameters as JSON that keeps their types.

What JSON has no type for becomes `{"<tag>": parts}`. Tags come from a closed list, so a file can
name no code to run.
"""

import datetime as dt
import math
import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from importlib import import_module
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np

from platform_plugins.errors import InputError

_PLAIN = frozenset({str, int, bool, type(None)})
_DTYPE = re.compile(r"[<>|](?:[biuf]\d{1,2}|[SU]\d{1,7}|[mM]8\[\w{1,2}\]|O)")


def to_json(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN or (kind is float and math.isfinite(value)):
        return value
    if kind is list:
        return value if set(map(type, value)) <= _PLAIN else list(map(to_json, value))
    if (
        isinstance(value, np.generic)
        and _DTYPE.fullmatch(value.dtype.str)
        and kind is not np.longdouble
    ):
        item = value.astype(np.int64).item() if value.dtype.kind in "mM" else value.item()
        return {"numpy": [value.dtype.str, to_json(item)]}
    tag = (
        "dict"
        if isinstance(value, Mapping)
        else f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
    )
    tag = tag.removeprefix("builtins.")
    if tag not in _TYPES:
        raise InputError(
            f"{value!r} cannot be saved, because a model file cannot hold a {kind.__name__};"
            " use strings or numbers"
        )
    return {tag: to_json(_TYPES[tag][0](value))}


def from_json(data: Any) -> Any:
    if type(data) is list:
        return data if set(map(type, data)) <= _PLAIN else list(map(from_json, data))
    if type(data) is not dict:
        return data
    ((tag, parts),) = data.items()
    build = _numpy_scalar if tag == "numpy" else _TYPES[tag][1]
    return build(from_json(parts))


def checked_dtype(text: str) -> np.dtype[Any]:
    if not _DTYPE.fullmatch(text):
        raise InputError(f"a model file cannot hold values of the NumPy type {text!r}")
    return np.dtype(text)


def _numpy_scalar(parts: list[Any]) -> Any:
    dtype, item = checked_dtype(parts[0]), parts[1]
    if not isinstance(item, int | float | str | bytes) or (dtype.kind == "S") != isinstance(
        item, bytes
    ):
        raise ValueError("not a scalar")
    return np.array(item, dtype.kind if dtype.kind in "SU" else dtype)[()]


def _zone_name(moment: dt.datetime) -> str | None:
    return moment.tzinfo.key if isinstance(moment.tzinfo, ZoneInfo) else None


def _datetime(parts: list[Any]) -> dt.datetime:
    moment = dt.datetime.fromisoformat(parts[0])
    return moment.astimezone(ZoneInfo(parts[1])) if parts[1] else moment


def _timestamp(parts: list[Any]) -> Any:
    moment = import_module("pandas").Timestamp(parts[0])
    return moment.tz_convert(ZoneInfo(parts[1])) if parts[1] else moment


# For each tag: how to take a value apart, and how to put it together.
_TYPES: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float": (repr, float),
    "bytes": (bytes.hex, bytes.fromhex),
    "tuple": (list, tuple),
    "dict": (lambda mapping: list(map(list, mapping.items())), dict),
    "decimal.Decimal": (str, Decimal),
    "uuid.UUID": (str, UUID),
    "datetime.date": (dt.date.isoformat, dt.date.fromisoformat),
    "datetime.time": (dt.time.isoformat, dt.time.fromisoformat),
    "datetime.datetime": (lambda moment: [moment.isoformat(), _zone_name(moment)], _datetime),
    "datetime.timedelta": (
        lambda span: [span.days, span.seconds, span.microseconds],
        lambda parts: dt.timedelta(*parts),
    ),
    "pandas.Timestamp": (lambda moment: [moment.isoformat(), _zone_name(moment)], _timestamp),
    "pandas.Timedelta": (
        lambda span: span.asm8,
        lambda span: import_module("pandas").Timedelta(span),
    ),
    "pandas.Period": (
        lambda period: [period.ordinal, period.freqstr],
        lambda parts: import_module("pandas").Period(ordinal=parts[0], freq=parts[1]),
    ),
    "pandas.Interval": (
        lambda interval: [interval.left, interval.right, interval.closed],
        lambda parts: import_module("pandas").Interval(*parts),
    ),
}
