"""A fitted model of either face, as plain data."""

from dataclasses import dataclass, fields
from importlib import import_module
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from platform_plugins.core.calibration import CalibratedForest
from platform_plugins.core.forest import Forest, Tree
from platform_plugins.errors import InputError

Face: TypeAlias = Literal["platform", "scikit-learn"]

FORESTS: dict[str, type[Forest]] = {
    "AdaBoost": Forest,
    "AdaBoostAuto": CalibratedForest,
    "DecisionTree": Tree,
}
_PLACES = {  # each face's module, and what its classes add to a model's name
    "platform": ("platform_plugins", ""),
    "scikit-learn": ("platform_plugins.sklearn", "Classifier"),
}


@dataclass(frozen=True)
class SavedModel:
    face: Face
    model: str  # a key of FORESTS
    hyperparameters: dict[str, Any]
    forest: Forest
    features: list[str]
    named: bool  # False where the features' names are made up: x0, x1, ...
    categorical: list[bool]
    # By position. On the scikit-learn face a category's code is its place in the list; on the
    # platform's face these are the states, which are their own codes.
    categories: dict[int, list[Any]]
    target: str
    classes: NDArray[Any]

    @property
    def coded_categories(self) -> dict[int, list[Any]]:
        """Those that the forest knows by their places, not by their values."""
        return self.categories if self.face == "scikit-learn" else {}

    def revive(self) -> Any:
        """The fitted model, on its face."""
        kind = _model_class(self.face, self.model)
        try:
            model = kind(**self.hyperparameters)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"the saved hyperparameters do not suit {self.model}: {error}"
            ) from None
        model._restore_saved(self)
        return model


def extra_fields(kind: type[Forest]) -> list[str]:
    """The fields that a subclass adds to `Forest`."""
    return [field.name for field in fields(kind)[len(fields(Forest)) :]]


def model_name(model: object, face: Face) -> str:
    """The name under which `model` is saved."""
    for name in FORESTS:
        if type(model) is _model_class(face, name):
            return name
    raise InputError(
        f"a {type(model).__name__} cannot be saved: a model file runs no code, so it can hold only"
        " this package's own models"
    )


def _model_class(face: Face, name: str) -> Any:
    module, suffix = _PLACES[face]
    return getattr(import_module(module), name + suffix)
