"""Registers our models, through the same hook as anyone else's."""

from platform_plugins.models.adaboost import AdaBoost
from platform_plugins.models.auto import AdaBoostAuto
from platform_plugins.models.decision_tree import DecisionTree
from platform_plugins.registry import Register, hookimpl

MODELS = AdaBoost, AdaBoostAuto, DecisionTree


@hookimpl
def register_models(register: Register) -> None:
    for model in MODELS:
        register(model.model_name, model)
