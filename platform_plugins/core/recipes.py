"""The three models' constructors, which both faces inherit, and how each model is trained."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any, ClassVar

from platform_plugins.core.forest import Forest
from platform_plugins.core.settings import DECLARED, Settings
from platform_plugins.core.training import Encoded, train_adaboost, train_tree
from platform_plugins.core.tuning import train_auto


@dataclass(eq=False, repr=False, kw_only=True)
class Recipe:
    model_name: ClassVar[str]

    min_weight_fraction_leaf: float = 0.0
    class_weight: Any = None
    random_state: Any = None
    n_jobs: int | None = None

    @staticmethod
    def grow(data: Encoded, settings: Settings) -> Forest:
        raise NotImplementedError

    @classmethod
    def arguments_for(cls, settings: Settings) -> dict[str, Any]:
        """What to construct this model with, for it to have those of `settings` that it takes."""
        names = (field.name for field in fields(cls) if field.name in DECLARED)
        return {name: getattr(settings, DECLARED[name].name) for name in names}


@dataclass(eq=False, repr=False)
class TreeRecipe(Recipe):
    model_name = "DecisionTree"
    grow = staticmethod(train_tree)

    max_depth: int | None = 3
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    _: KW_ONLY
    max_features: int | float | str | None = None
    splitter: str = "best"
    max_bins: int | None = None


@dataclass(eq=False, repr=False)
class AdaBoostRecipe(Recipe):
    model_name = "AdaBoost"
    grow = staticmethod(train_adaboost)

    n_estimators: int = 50
    base_max_depth: int | None = 1
    _: KW_ONLY
    learning_rate: float = 1.0
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    max_features: int | float | str | None = None
    splitter: str = "best"
    max_bins: int | None = 255


@dataclass(eq=False, repr=False)
class AutoRecipe(Recipe):
    model_name = "AdaBoostAuto"
    grow = staticmethod(train_auto)

    max_estimators: int = 1000
    _: KW_ONLY
    max_bins: int | None = 255
