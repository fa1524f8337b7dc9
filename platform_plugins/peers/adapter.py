"""The one adapter between the platform's interface and scikit-learn's.

scikit-learn is imported inside the methods, since every command loads this module.
"""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier, Smoothing, Status
from platform_plugins.peers import settings
from platform_plugins.peers.encoding import Encoding, Needs

_MAX_LEVELS = 255  # a column each, so an identifier would need rows x rows of memory
_FIRST_LOOK = 32  # rows that nearly always show that a model tells some apart


class Peer(Classifier):
    """Any scikit-learn classifier or pipeline, with all its parameters as hyperparameters.

    It gets numbers and bins as numbers, and categories one-hot or, if not `one_hot`, as codes. It
    sees only rows of positive weight, and only the classes among them, renumbered from 0.
    """

    _weighs_classes = True

    def __init__(self, estimator: Any, *, one_hot: bool = True) -> None:
        self.template, self.one_hot = estimator, one_hot
        self.settings = settings.in_effect(estimator)

    def getValidHyperparameters(self) -> list[str]:
        return list(self._spellings())

    def getHyperparameters(self) -> dict[str, Any]:
        """The estimator's parameters that JSON can hold, and any other that was set."""
        return dict(self.settings)

    def setHyperparameters(self, hyperparameters: Mapping[str, Any]) -> None:
        changed = settings.updated(self.settings, hyperparameters, self._spellings(), self._name)
        with self._calling_library("refuses these hyperparameters"):
            self._validate(changed)
        self.settings = changed

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        X, y, weights = self.data.counted_rows()
        self.classes = np.unique(y)
        y = self.classes.searchsorted(y).astype(np.int32)
        self.class_shares = np.bincount(y, weights)
        states = [self.states[name] for name in self.features]
        self.encode = Encoding(X, states, self._needs())
        self.notes = [
            f"{self.features[feature]} has over {levels.count} categories; the rarest were pooled"
            for feature, levels in self.encode.levels.items()
            if levels.pooled
        ]
        table = self.encode(X)
        self.estimator: Any = None
        # Several libraries refuse data that leaves nothing to learn.
        if len(self.classes) > 1 and not (table == table[0]).all():
            chosen = settings.for_classes(self.settings, self.classes, self.states[self.className])
            with self._calling_library():
                self.estimator = self._configured(chosen)
                # Regularisers count a weight of 1 as one row, so the scale matters.
                self._train(table, y, weights * len(y) if np.ptp(weights) else None)
                if self._made_a_split(table):
                    return
        self._warn(f"{self._name} made no split, so every sample gets the same answer")

    def computeProbabilities(self, X: Numbers) -> Floats:
        probabilities = np.zeros((X.shape[1], self.getClassNumStates()))
        if self.estimator is None or X.shape[1] == 0:
            probabilities[:, self.classes] = self.class_shares
        else:
            with self._calling_library():
                probabilities[:, self.classes] = self._predict(self.encode(X))
        probabilities /= probabilities.sum(axis=1, keepdims=True)  # some answer in float32
        return probabilities

    def getModel(self) -> Any:
        """The library's fitted estimator, or None if the data left nothing to learn."""
        self._require_fitted()
        return self.estimator

    def getVersion(self) -> str:
        package = type(self._last_step()[1]).__module__.partition(".")[0]
        return str(getattr(import_module(package), "__version__", "unknown"))

    def usesSmoothing(self) -> bool:
        return False

    def _spellings(self) -> dict[str, str]:
        """Each name that the library takes, and the one under which its value is kept."""
        return {name: name for name in self.template.get_params()}

    def _configured(self, chosen: dict[str, Any]) -> Any:
        from sklearn.base import clone

        return clone(self.template).set_params(**chosen)

    def _validate(self, chosen: dict[str, Any]) -> None:
        """What `fit` would refuse, as far as can be told without data."""
        estimator = self._configured(chosen)
        for part in (estimator, *estimator.get_params().values()):
            if hasattr(part, "_parameter_constraints"):
                part._validate_params()

    def _needs(self) -> Needs:
        from sklearn.utils import get_tags

        return Needs(get_tags(self.template).input_tags.allow_nan, self.one_hot, _MAX_LEVELS)

    def _train(self, table: Numbers, y: Labels, weights: Floats | None) -> None:
        """Fit `self.estimator`. The weights, if any, average 1."""
        from sklearn.utils.validation import has_fit_parameter

        prefix, last = self._last_step()
        if weights is not None and not has_fit_parameter(last, "sample_weight"):
            self._warn(f"{self._name} takes no weights; the rows count equally")
            weights = None
        weighting = {} if weights is None else {f"{prefix}sample_weight": weights}
        self.estimator.fit(table, y, **weighting)
        if not hasattr(self.estimator, "predict_proba"):
            note = f"{self._name} gives no probabilities; those here are not calibrated"
            self.notes = [*self.notes, note]

    def _predict(self, table: Numbers) -> Any:
        """Probabilities, or odds."""
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(table)
        predicted = self.estimator.predict(table)[:, None] == np.arange(len(self.classes))
        if not hasattr(self.estimator, "decision_function"):
            return predicted
        scores = self.estimator.decision_function(table).astype(np.float64)
        scores = np.column_stack([-scores, scores]) / 2 if scores.ndim == 1 else scores
        # Its own prediction comes first, also where its scores tie or say otherwise.
        return np.where(predicted, 1 + 1e-9, np.exp(scores - scores.max(axis=1, keepdims=True)))

    def _made_a_split(self, table: Numbers) -> bool:
        """Whether it tells any training rows apart. A subclass can see that in its trees."""
        answers = (self._predict(rows).astype(float) for rows in (table[:_FIRST_LOOK], table))
        return any(np.ptp(answer, axis=0).any() for answer in answers)

    def _last_step(self) -> tuple[str, Any]:
        """The classifier that ends a pipeline, and the prefix of its parameters."""
        prefix, estimator = "", self.template
        while hasattr(estimator, "steps"):
            name, estimator = estimator.steps[-1]
            prefix += f"{name}__"
        return prefix, estimator

    @property
    def _name(self) -> str:
        return type(self._last_step()[1] if type(self) is Peer else self).__name__

    def _warn(self, note: str) -> None:
        self.notes, self.status = [*self.notes, note], Status.WARNING

    @contextmanager
    def _calling_library(self, complaint: str = "failed") -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except MemoryError:
            raise
        except Exception as error:  # each library has its own kinds, with no common base
            raise InputError(f"{self._name} {complaint}: {error}") from error
