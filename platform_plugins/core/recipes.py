"""The three models' constructors, which both faces inherit, and how each model is trained."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cache, lru_cache
from typing import Any, ClassVar, cast

from platform_plugins.core.blend import Blend
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest
from platform_plugins.core.samme import Committee
from platform_plugins.core.settings import DECLARED, Settings
from platform_plugins.core.training import Encoded, train_adaboost, train_tree
from platform_plugins.core.tuning import train_auto
from platform_plugins.errors import InputError

_IMMUTABLE = {int, float, str, type(None)}


@cache
def _declared_in(kind: Any) -> list[str]:
    """Which of a model's parameters are settings."""
    return [field.name for field in fields(kind) if field.name in DECLARED]


def _check(kind: Any, *values: Any) -> tuple[Settings, dict[str, Any]]:
    settings = Settings.of(dict(zip(_declared_in(kind), values, strict=True)))
    return settings, kind.arguments_for(settings)


_check_once = lru_cache(typed=True)(_check)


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

    def _settings(self) -> Settings:
        return self._checked()[0]

    def _checked(self) -> tuple[Settings, dict[str, Any]]:
        """The settings, also as arguments. Folds and grids repeat them, so the verdict is kept."""
        kind: Any = type(self)
        values = [getattr(self, name) for name in _declared_in(kind)]
        return (_check_once if _IMMUTABLE.issuperset(map(type, values)) else _check)(kind, *values)

    @classmethod
    def arguments_for(cls, settings: Settings) -> dict[str, Any]:
        """What to construct this model with, for it to have those of `settings` that it takes."""
        names = _declared_in(cast(Any, cls))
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

    @classmethod
    def members_of(cls, fitted: FittedModel) -> list[Any]:
        """An ensemble's members as models of their own, made when first asked for."""
        if isinstance(voters := fitted.voters, Committee):
            fitted.members = fitted.members or list(voters.members)
        elif fitted.members is None:
            settings = voters.leader if isinstance(voters, Blend) else fitted.settings
            trees: list[Any] = []
            for index in range(len(voters.trees)):
                trees.append(cls(**cls.arguments_for(replace(settings, random_state=index))))
                trees[-1]._adopt(replace(fitted, voters=voters.member(index).alone()))
            fitted.members = trees
        return fitted.members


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

    def _refuse_tree_settings(self, learner: str, *kept: str) -> None:
        """The `learner` that replaces the trees has its own, and none may be silently ignored."""
        kept += "n_estimators", "learning_rate", "class_weight", "random_state", "n_jobs"
        for field in fields(AdaBoostRecipe):
            if field.name not in kept and getattr(self, field.name) != field.default:
                raise InputError(
                    f"{field.name} would have no effect beside {learner}; set it there"
                )


@dataclass(eq=False, repr=False)
class AutoRecipe(Recipe):
    model_name = "AdaBoostAuto"
    grow = staticmethod(train_auto)

    max_estimators: int = 1000
    _: KW_ONLY
    max_bins: int | None = 255
