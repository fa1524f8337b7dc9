"""Every hyperparameter, declared once with its check."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any, Self

from platform_plugins.core import hyperparameters as must_be

# What a constructor may call a setting, besides its own name.
SYNONYMS = {"base_max_depth": "max_depth", "max_estimators": "n_estimators"}


def _setting(default: Any, check: Callable[[str, Any], Any]) -> Any:
    """A setting may be None only if that is its default."""
    return field(default=default, metadata={"check": check})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What training was asked for. The defaults are those of one tree without limits."""

    n_estimators: int = _setting(1, must_be.rounds)
    learning_rate: float = _setting(1.0, must_be.rate)
    max_depth: int | None = _setting(None, must_be.whole_number)
    min_samples_split: int = _setting(2, must_be.whole_number)
    min_samples_leaf: int = _setting(1, must_be.whole_number)
    min_weight_fraction_leaf: float = _setting(0.0, must_be.at_most_half)
    max_features: int | float | str | None = _setting(None, must_be.feature_count)
    splitter: str = _setting("best", must_be.splitter)
    random_state: int | None = _setting(None, must_be.seed)
    max_bins: int | None = _setting(None, partial(must_be.whole_number, least=2))
    class_weight: str | Mapping[Any, float] | None = _setting(None, must_be.class_weights)
    n_jobs: int | None = _setting(None, must_be.threads)

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """The settings among `given`, checked."""
        return cls(**{DECLARED[n].name: checked(n, v) for n, v in given.items() if n in DECLARED})


DECLARED = {setting.name: setting for setting in fields(Settings)}
DECLARED |= {synonym: DECLARED[name] for synonym, name in SYNONYMS.items()}


def checked(name: str, value: Any) -> Any:
    setting = DECLARED[name]
    return value if value is setting.default else setting.metadata["check"](name, value)
