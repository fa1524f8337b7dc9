"""The platform's `Classifier` and `Ensemble` interfaces, in Python."""

from platform_plugins.interfaces.classifier import Classifier, Smoothing, Status
from platform_plugins.interfaces.ensemble import Ensemble
from platform_plugins.interfaces.training_data import TrainingData

__all__ = ["Classifier", "Ensemble", "Smoothing", "Status", "TrainingData"]
