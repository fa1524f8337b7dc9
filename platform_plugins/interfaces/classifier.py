"""The platform's classifier interface, with its own spelling."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache
from graphlib import TopologicalSorter
from typing import Any, Self

import numpy as np

from platform_plugins.arrays import Data, Floats, Numbers, accuracy, as_labels, as_numbers, like
from platform_plugins.dot import quote
from platform_plugins.errors import InputError, NotFittedError
from platform_plugins.interfaces.training_data import TrainingData, check_orientation
from platform_plugins.version import VERSION


class Smoothing(IntEnum):
    NONE = -1
    ORIGINAL = 0
    LAPLACE = 1
    CESTNIK = 2


class Status(IntEnum):
    NORMAL = 0
    WARNING = 1
    ERROR = 2


class Classifier(ABC):
    """A model of features x samples data.

    A subclass writes `trainModel` and `computeProbabilities`. Its hyperparameters are its
    constructor's parameters, which the constructor checks and keeps as attributes of the
    same names. One that fills `network` gets its counts, `show` and `graph` from that.
    """

    # Set by `fit` before it calls the hooks. `data` is gone again once `fit` returns.
    data: TrainingData
    features: list[str]
    className: str
    states: dict[str, list[int]]
    network: dict[str, list[str]]  # each node's children
    notes: Sequence[str] = ()
    status = Status.NORMAL
    fitted = False
    _weighs_classes = False  # whether a `class_weight` among its hyperparameters is keyed by code

    def buildModel(self, weights: Floats) -> None:  # noqa: B027 - an optional hook
        """Choose the structure from `self.data`. The weights sum to 1."""

    @abstractmethod
    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        """Learn from `self.data`, assigning new attributes instead of altering old ones."""

    @abstractmethod
    def computeProbabilities(self, X: Numbers) -> Floats:
        """Samples x classes probabilities for a checked features x samples array."""

    def fit(
        self,
        X: Data,
        y: Data | None,
        features: Sequence[str],
        className: str,
        states: Mapping[str, Sequence[int]],
        smoothing: Smoothing = Smoothing.NONE,
        weights: Data | None = None,
    ) -> Self:
        """Train on X, features x samples. With `y=None` the labels are X's last row.

        `states` lists each feature's integer categories (none for a numeric feature) and the
        classes, 0..K-1. If fitting fails, the model stays as it was.
        """
        smoothing = _checked_smoothing(smoothing)
        data = TrainingData.checked(X, y, features, className, states, weights)
        weights = self._admit(data)
        before = vars(self).copy()
        try:
            self.data = data
            self.features, self.className, self.states = data.features, className, data.states
            self.network, self.notes, self.status = {}, [], Status.NORMAL
            self.buildModel(weights)
            self.trainModel(weights, smoothing)
        except BaseException:
            self.__dict__ = before
            raise
        del self.data
        self.fitted = True
        return self

    def predict_proba(self, X: Data) -> Data:
        """Samples x classes float64 probabilities: a tensor if X is one, else an array."""
        return like(X, self.computeProbabilities(self._checked_samples(X)))

    def predict(self, X: Data) -> Data:
        """Each sample's class: the first maximum of `predict_proba`."""
        return like(X, self._compute_classes(self._checked_samples(X)))

    def score(self, X: Data, y: Data) -> float:
        """The share of samples predicted correctly."""
        return self._accuracy(self._compute_classes(self._checked_samples(X)), y)

    def getValidHyperparameters(self) -> list[str]:
        return list(_parameters_of(type(self)))

    def getHyperparameters(self) -> dict[str, Any]:
        """The value in effect for every valid hyperparameter."""
        return {name: getattr(self, name) for name in self.getValidHyperparameters()}

    def setHyperparameters(self, hyperparameters: Mapping[str, Any]) -> None:
        """Set all of these for the next `fit`, or none if one is invalid."""
        if not isinstance(hyperparameters, Mapping):
            raise InputError(f"hyperparameters must map names to values, not {hyperparameters!r}")
        current = self.getHyperparameters()
        for name in hyperparameters:
            if name not in current:
                raise InputError(
                    f"{type(self).__name__} has no hyperparameter {name!r};"
                    f" the valid ones are: {', '.join(current) or 'none'}"
                )
        checked = type(self)(**{**current, **hyperparameters})
        for name, value in checked.getHyperparameters().items():
            setattr(self, name, value)

    def usesSmoothing(self) -> bool:
        """Whether `smoothing` can change this model. If not, comparisons do not mention it."""
        return True

    def addNodes(self) -> None:
        """Put every feature, and the class, into `network`."""
        for name in (*self.features, self.className):
            self.network.setdefault(name, [])

    def getModel(self) -> Any:
        self._require_fitted()
        return self.network

    def getNumberOfNodes(self) -> int:
        return len(self.network) if self.fitted else 0

    def getNumberOfEdges(self) -> int:
        return sum(map(len, self.network.values())) if self.fitted else 0

    def getNumberOfStates(self) -> int:
        return sum(len(self.states.get(node, ())) for node in self.network) if self.fitted else 0

    def getClassNumStates(self) -> int:
        return len(self.states[self.className]) if self.fitted else 0

    def getStatus(self) -> Status:
        return self.status

    def getNotes(self) -> list[str]:
        return list(self.notes)

    def getVersion(self) -> str:
        return VERSION

    def show(self) -> list[str]:
        """The model as lines of text."""
        self._require_fitted()
        return [f"{node} -> {', '.join(children)}" for node, children in self.network.items()]

    def graph(self, title: str = "") -> list[str]:
        """The model as the lines of one DOT graph."""
        self._require_fitted()
        lines = ["digraph {", f"label={quote(title)}; labelloc=t;"]
        for node, children in self.network.items():
            lines.append(f"{quote(node)} [label={quote(node)}];")
            lines += [f"{quote(node)} -> {quote(child)};" for child in children]
        return [*lines, "}"]

    def topological_order(self) -> list[str]:
        """The nodes of `network`, parents first."""
        self._require_fitted()
        return list(TopologicalSorter(self.network).static_order())[::-1]

    def dump_cpt(self) -> str:
        """The conditional probability tables, for a model that has any."""
        self._require_fitted()
        return ""

    def _admit(self, data: TrainingData) -> Floats:
        """Finish checking the data, and give the hooks' weights."""
        data.check_categories()
        return data.weights

    def _require_fitted(self) -> None:
        if not self.fitted:
            raise NotFittedError

    def _checked_samples(self, X: Data) -> Numbers:
        self._require_fitted()
        samples = as_numbers(X, "X", 2)
        check_orientation(samples, len(self.features))
        return samples

    def _accuracy(self, predicted: Numbers, y: Data) -> float:
        return accuracy(predicted == as_labels(y, len(predicted), self.getClassNumStates()))

    def _compute_classes(self, X: Numbers) -> Numbers:
        classes: Numbers = self.computeProbabilities(X).argmax(axis=1).astype(np.int32)
        return classes


@cache
def _parameters_of(kind: type) -> list[str]:
    parameters = inspect.signature(kind).parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _checked_smoothing(smoothing: Smoothing) -> Smoothing:
    try:
        return Smoothing(smoothing)
    except ValueError:
        choices = ", ".join(f"Smoothing.{choice.name}" for choice in Smoothing)
        raise InputError(f"smoothing must be one of {choices}, not {smoothing!r}") from None
