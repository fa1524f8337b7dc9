"""A model as the C++ half calls it: the platform's conventions in, exact memory layouts out."""

import json
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats, Labels, Numbers, as_labels, as_numbers, as_probabilities
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier, Smoothing, Status

# The C++ `Array`: what keeps the memory alive, its address, dtype, shape and strides in elements.
LentArray: TypeAlias = tuple[object, int, str, list[int], list[int]]


class HostedModel:
    def __init__(self, model: Classifier) -> None:
        self._model = model
        self._notes: list[str] = []

    def __getattr__(self, name: str) -> Any:
        """The rest of the interface needs no translation."""
        return getattr(self._model, name)

    def setHyperparameters(self, text: str) -> None:
        hyperparameters = json.loads(text)  # an unset C++ json value is null
        self._model.setHyperparameters({} if hyperparameters is None else hyperparameters)

    def fit(
        self,
        X: LentArray,
        y: LentArray | None,
        features: list[str],
        className: str,
        states: dict[str, list[int]],
        smoothing: int,
        weights: LentArray | None,
    ) -> None:
        table = as_numbers(_borrow(X), "X", 2)
        labels = None if y is None else _borrow(y)
        notes = []
        if not states:  # the platform did not discretize
            classes = _count_classes(table[-1:].ravel() if labels is None else labels)
            states = {name: [] for name in features} | {className: list(range(classes))}
            notes = [
                "No states were given: every feature is numeric,"
                f" and the classes are 0..{classes - 1}"
            ]
        row_weights = None if weights is None else _borrow(weights)
        self._model.fit(
            table, labels, features, className, states, Smoothing(smoothing), row_weights
        )
        self._notes = notes

    def predict(self, X: LentArray) -> Labels:
        samples = _borrow(X)
        predicted = self._model.predict(samples)
        return as_labels(predicted, samples.shape[1], self._model.getClassNumStates())

    def predict_proba(self, X: LentArray) -> Floats:
        samples = _borrow(X)
        answer = self._model.predict_proba(samples)
        return as_probabilities(answer, samples.shape[1], self._model.getClassNumStates())

    def score(self, X: LentArray, y: LentArray) -> float:
        """Accuracy. Without states a test row's class may be past the model's last: a miss."""
        predicted = self.predict(X)
        if len(predicted) == 0:
            raise InputError("X has no samples to score")
        labels = as_labels(_borrow(y), len(predicted), limits.MAX_CLASSES)
        return float(np.mean(predicted == labels))

    def getStatus(self) -> Status:
        return Status(self._model.getStatus())

    def getNotes(self) -> list[str]:
        return [*self._notes, *self._model.getNotes()]


def _borrow(lent: LentArray) -> Numbers:
    """A read-only view that holds on to the memory's owner, so a model may keep it."""
    owner, address, dtype_name, shape, strides = lent
    dtype = np.dtype(dtype_name)
    if 0 in shape:  # the address may be null
        return np.empty(shape, dtype)
    interface = {
        "version": 3,
        "data": (address, True),
        "typestr": dtype.str,
        "shape": tuple(shape),
        "strides": tuple(stride * dtype.itemsize for stride in strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=owner))


def _count_classes(y: Numbers) -> int:
    return int(as_labels(y, y.size, limits.MAX_CLASSES).max(initial=0)) + 1
