"""A model as the C++ half calls it: the platform's conventions in, exact memory layouts out."""

import json
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeAlias

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import (
    Floats,
    Labels,
    Numbers,
    accuracy,
    as_labels,
    as_numbers,
    as_probabilities,
)
from platform_plugins.bridge.workspace import Outline, workspace_in
from platform_plugins.interfaces import Bins, Classifier, Smoothing, Status
from platform_plugins.interfaces.training_data import check_orientation

# The C++ `Array`: what keeps the memory alive, its address, dtype, shape and strides in elements.
LentArray: TypeAlias = tuple[object, int, str, list[int], list[int]]


class HostedModel:
    def __init__(self, model: Classifier) -> None:
        self._model = model
        self._workspace = workspace_in(Path.cwd())
        self._outline: Outline | None = None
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
        table, given = (table[:-1], table[-1:].ravel()) if y is None else (table, _borrow(y))
        check_orientation(table, len(features))
        labels = as_labels(given, table.shape[1], limits.MAX_CLASSES)
        outline = self._workspace.recognise(features, table, labels, discretized=bool(states))
        table = outline.truncated(table) if outline else table
        notes = [] if outline else list(self._workspace.problems)
        if states:
            states = _with_bins(states, features, outline)
        else:  # the platform did not discretize
            classes = max(int(labels.max(initial=0)) + 1, outline.classes if outline else 0)
            states = {
                name: outline.states(position, table[position]) if outline else []
                for position, name in enumerate(features)
            } | {className: list(range(classes))}
            if not outline:
                notes.append(
                    "No states were given: every feature is numeric,"
                    f" and the classes are 0..{classes - 1}"
                )
        row_weights = None if weights is None else _borrow(weights)
        self._model.fit(
            table, labels, features, className, states, Smoothing(smoothing), row_weights
        )
        self._outline, self._notes = outline, notes

    def predict(self, X: LentArray) -> Labels:
        samples = self._samples(X)
        predicted = self._model.predict(samples)
        return as_labels(predicted, samples.shape[1], self._model.getClassNumStates())

    def predict_proba(self, X: LentArray) -> Floats:
        samples = self._samples(X)
        answer = self._model.predict_proba(samples)
        return as_probabilities(answer, samples.shape[1], self._model.getClassNumStates())

    def score(self, X: LentArray, y: LentArray) -> float:
        """Accuracy. Without states a test row's class may be past the model's last: a miss."""
        predicted = self.predict(X)
        return accuracy(predicted == as_labels(_borrow(y), len(predicted), limits.MAX_CLASSES))

    def getStatus(self) -> Status:
        return Status(self._model.getStatus())

    def getNotes(self) -> list[str]:
        return [*self._notes, *self._model.getNotes()]

    def _samples(self, X: LentArray) -> Numbers:
        return self._outline.truncated(_borrow(X)) if self._outline else _borrow(X)


def _with_bins(
    states: dict[str, list[int]], features: list[str], outline: Outline | None
) -> dict[str, list[int]]:
    """The states, with those of the features that the platform discretized marked as ordered."""
    return states | {
        name: Bins(len(states[name]))
        for position, name in enumerate(features)
        if outline and position not in outline.categories and states.get(name)
    }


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
