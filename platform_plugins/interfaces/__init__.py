"""The platform's `Classifier` and `Ensemble` interfaces, in Python."""

from platform_plugins.interfaces.classifier import Classifier, Smoothing, Status
from platform_plugins.interfaces.ensemble import Ensemble
from platform_plugins.interfaces.training_data import Bins, TrainingData

__all__ = ["Bins", "Classifier", "Ensemble", "Smoothing", "Status", "TrainingData"]
