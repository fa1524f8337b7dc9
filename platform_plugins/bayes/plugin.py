"""Registers the Bayesian network classifiers."""

from platform_plugins.bayes.classifiers import KDB, TAN
from platform_plugins.bayes.ensembles import AODE, BoostAODE
from platform_plugins.registry import Register, hookimpl


@hookimpl
def register_models(register: Register) -> None:
    for model in (TAN, KDB, AODE, BoostAODE):
        register(model.__name__, model)
