"""Registers the peers. Their libraries load only when a model is made."""

from functools import partial

from platform_plugins.interfaces import Classifier
from platform_plugins.registry import Register, hookimpl

NAMES = (
    "SklearnAdaBoost",
    "RandomForest",
    "ExtraTrees",
    "Bagging",
    "HistGradientBoosting",
    "LightGBM",
    "XGBoost",
    "CatBoost",
)


@hookimpl
def register_models(register: Register) -> None:
    for name in NAMES:
        register(name, partial(_create, name))


def _create(name: str) -> Classifier:
    from platform_plugins.peers import models

    model: Classifier = getattr(models, name)()
    return model
