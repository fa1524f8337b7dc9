"""A library's parameters as hyperparameters, which come from JSON and go back to it."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.errors import InputError
from platform_plugins.wording import suggestion

_CLASS_WEIGHTS = ("class_weight", "class_weights")


def in_effect(estimator: Any) -> dict[str, Any]:
    """The parameters that are single values, with a seed for whatever has none."""
    return {
        name: 0 if value is None and _own_name(name) == "random_state" else value
        for name, value in estimator.get_params().items()
        if isinstance(value, int | str | None)
        or (isinstance(value, float) and math.isfinite(value))
    }


def updated(
    settings: dict[str, Any], given: Any, spellings: Mapping[str, str], model: str
) -> dict[str, Any]:
    """The settings with these plain values, each under the one name by which it is kept."""
    if not isinstance(given, Mapping):
        raise InputError(f"hyperparameters must map names to values, not {given!r}")
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name not in spellings:
            hint = suggestion(str(name), spellings)
            raise InputError(f"{model} has no hyperparameter {name!r}; {hint}")
        plain = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        if isinstance(plain, float) and not math.isfinite(plain):
            raise InputError(f"{name} must be finite, not {value!r}")
        counts = type(settings.get(spellings[name])) in (int, float) and "verbos" not in name
        if counts and isinstance(plain, bool):
            raise InputError(f"{name} must be a number, not {value!r}")
        if values.setdefault(spellings[name], plain) != plain:
            raise InputError(f"{name} is another name for {spellings[name]}, which is also given")
    return settings | values


def for_classes(
    settings: dict[str, Any], present: Numbers, declared: Sequence[int]
) -> dict[str, Any]:
    """The settings, with class weights given by class code moved to the renumbered classes."""
    moved = {}
    for name, value in settings.items():
        if _own_name(name) in _CLASS_WEIGHTS and isinstance(value, dict | list):
            pairs = value.items() if isinstance(value, dict) else enumerate(value)
            weights = {str(code): weight for code, weight in pairs}  # JSON's keys are text
            if strays := weights.keys() - set(map(str, declared)):
                raise InputError(
                    f"{name} names the class {min(strays)!r}; use the codes 0 to {declared[-1]}"
                )
            moved[name] = {new: weights.get(str(code), 1.0) for new, code in enumerate(present)}
    return settings | moved


def _own_name(name: str) -> str:
    return name.rpartition("__")[2]
