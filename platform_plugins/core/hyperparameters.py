"""What each hyperparameter may be. Every check returns the value as a plain Python number."""

from numbers import Real
from typing import Any

from platform_plugins.errors import InputError
from platform_plugins.limits import MAX_ROUNDS


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _is_whole(value: Any) -> bool:
    return type(value) is int or (_is_number(value) and float(value).is_integer())


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if not _is_whole(value) or value < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def n_estimators(value: Any, name: str = "n_estimators") -> int:
    rounds = whole_number(name, value)
    if rounds > MAX_ROUNDS:
        raise InputError(f"{name} is {rounds:,}, more than the limit of {MAX_ROUNDS:,}")
    return rounds


def learning_rate(value: Any) -> float:
    if not (type(value) is float or _is_number(value)) or not 0 < value < 2:
        raise InputError(
            f"learning_rate must be above 0 and below 2, not {value!r}: from 2 upward no round"
            " can lower the bound on the training error, and the weights diverge"
        )
    return float(value)


def min_weight_fraction_leaf(value: Any) -> float:
    if not (type(value) is float or _is_number(value)) or not 0 <= value <= 0.5:
        raise InputError(f"min_weight_fraction_leaf must lie between 0 and 0.5, not {value!r}")
    return float(value)


def max_bins(value: Any) -> int | None:
    return None if value is None else whole_number("max_bins", value, least=2)


def n_jobs(value: Any) -> int | None:
    if value is not None and (not _is_whole(value) or value == 0):
        raise InputError(f"n_jobs must be None or a whole number other than 0, not {value!r}")
    return None if value is None else int(value)
