"""Exact, fast decision trees and multi-class AdaBoost, as plugins for the Platform."""

from platform_plugins import theory
from platform_plugins.errors import DataWarning, InputError, NotFittedError
from platform_plugins.interfaces import Bins, Classifier, Ensemble, Smoothing, Status
from platform_plugins.loading import load
from platform_plugins.models.adaboost import AdaBoost
from platform_plugins.models.auto import AdaBoostAuto
from platform_plugins.models.decision_tree import DecisionTree
from platform_plugins.registry import hookimpl
from platform_plugins.version import VERSION as __version__

__all__ = [
    "AdaBoost",
    "AdaBoostAuto",
    "Bins",
    "Classifier",
    "DataWarning",
    "DecisionTree",
    "Ensemble",
    "InputError",
    "NotFittedError",
    "Smoothing",
    "Status",
    "__version__",
    "hookimpl",
    "load",
    "theory",
]
