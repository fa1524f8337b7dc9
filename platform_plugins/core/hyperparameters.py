"""What a hyperparameter may be. Each check takes a name and a value, and gives a plain value."""

from collections.abc import Mapping
from numbers import Integral, Real
from sys import float_info
from typing import Any, cast

from platform_plugins.errors import InputError
from platform_plugins.limits import MAX_ROUNDS


def _is_number(value: Any) -> bool:
    return type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))


def _is_whole(value: Any) -> bool:
    return type(value) is int or (_is_number(value) and float(value).is_integer())


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if not _is_whole(value) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def rounds(name: str, value: Any) -> int:
    if (count := whole_number(name, value)) > MAX_ROUNDS:
        raise InputError(f"{name} is {count:,}, more than the limit of {MAX_ROUNDS:,}")
    return count


def rate(name: str, value: Any) -> float:
    if not _is_number(value) or not 0 < value < 2:
        raise InputError(
            f"{name} must be above 0 and below 2, not {value!r}: from 2 upward no round can lower"
            " the bound on the training error, and the weights diverge"
        )
    return float(value)


def at_most_half(name: str, value: Any) -> float:
    if not _is_number(value) or not 0 <= value <= 0.5:
        raise InputError(f"{name} must lie between 0 and 0.5, not {value!r}")
    return float(value)


def feature_count(name: str, value: Any) -> int | float | str:
    if isinstance(value, str) and value in ("sqrt", "log2"):
        return value
    if _is_number(value) and not isinstance(value, Integral) and 0 < value <= 1:
        return float(value)
    if _is_whole(value) and value >= 1:
        return int(value)
    raise InputError(
        f'{name} must be None, "sqrt", "log2", a count, or a share of up to 1.0, not {value!r}'
    )


def splitter(name: str, value: Any) -> str:
    if not (isinstance(value, str) and value in ("best", "random")):
        raise InputError(f'{name} must be "best" or "random", not {value!r}')
    return value


def seed(name: str, value: Any) -> int:
    if hasattr(value, "random"):  # NumPy's RandomState or Generator, which moves on
        return int(value.random() * 2**53)
    if not _is_whole(value) or not 0 <= value < 2**63:
        raise InputError(
            f"{name} must be None, a RandomState or a whole number from 0 to 2**63 - 1,"
            f" not {value!r}"
        )
    return int(value)


def threads(name: str, value: Any) -> int:
    if not _is_whole(value) or value == 0:
        raise InputError(f"{name} must be None or a whole number other than 0, not {value!r}")
    return int(value)


def class_weights(name: str, value: Any) -> str | dict[Any, float]:
    if isinstance(value, str) and value == "balanced":
        return value
    if not isinstance(value, Mapping):
        raise InputError(f'{name} must be None, "balanced" or a dict of weights, not {value!r}')
    for label, weight in value.items():
        if not (isinstance(weight, Real) and 0 <= cast(float, weight) <= float_info.max):
            raise InputError(f"{name} of {label!r} must be finite and >= 0, not {weight!r}")
    return {label: float(weight) for label, weight in value.items()}
