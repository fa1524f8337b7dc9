"""Registers the peers. Their libraries load only when a model is made."""

from functools import partial
from importlib import import_module

from platform_plugins.interfaces import Classifier
from platform_plugins.registry import Register, hookimpl

NAMES = {
    "SklearnAdaBoost": "ensembles",
    "RandomForest": "ensembles",
    "ExtraTrees": "ensembles",
    "Bagging": "ensembles",
    "HistGradientBoosting": "ensembles",
    "LightGBM": "boosters",
    "XGBoost": "boosters",
    "CatBoost": "boosters",
}


@hookimpl
def register_models(register: Register) -> None:
    for name, module in NAMES.items():
        register(name, partial(_create, module, name))


def _create(module: str, name: str) -> Classifier:
    model: Classifier = getattr(import_module(f"{__package__}.{module}"), name)()
    return model
