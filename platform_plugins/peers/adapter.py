"""The one adapter between the platform's interface and scikit-learn-style estimators."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from importlib import import_module
from typing import Annotated, Any, ClassVar

import msgspec
import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier, Smoothing
from platform_plugins.peers.encoding import Coded


@dataclass(eq=False, kw_only=True)
class Peer(Classifier):
    """Another library's classifier.

    A subclass is a dataclass. Its fields are the hyperparameters, under the library's names and
    with the library's defaults, and their types say which values are valid. The library sees
    only rows of positive weight, and only the classes among them, renumbered from 0.
    """

    module: ClassVar[str]
    encoding: ClassVar[type[Coded]] = Coded
    max_levels: ClassVar[int | None] = None  # categories per feature; the rarest are pooled

    random_state: Annotated[int, msgspec.Meta(ge=0, lt=2**31)] = 0

    def __post_init__(self) -> None:
        try:
            self._library()  # now, so that no fit's time includes the import
        except ImportError as error:
            raise InputError(
                f"{type(self).__name__} is not installed ({error}); the `peers` extra provides"
                " it: pip install 'platform-plugins[peers]'"
            ) from None
        for field in fields(self):
            setattr(self, field.name, _checked(field.name, getattr(self, field.name), field.type))

    @abstractmethod
    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        """The library's estimator, fitted. The weights, if any, average 1."""

    def _predict(self, table: Numbers) -> Any:
        return self.estimator.predict_proba(table)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        X, y = self.data.X, self.data.y
        if not weights.all():
            X, y, weights = X[:, weights > 0], y[weights > 0], weights[weights > 0]
        self.classes = np.unique(y)
        y = self.classes.searchsorted(y).astype(np.int32)
        self.class_shares = np.bincount(y, weights)
        self.categorical = [i for i, name in enumerate(self.features) if self.states[name]]
        self.encode = self.encoding(X, self.categorical, self.max_levels)
        self.notes = [
            f"{self.features[feature]} has over {levels.count} categories; the rarest were pooled"
            for feature, levels in self.encode.levels.items()
            if levels.pooled
        ]
        table = self.encode(X)
        self.estimator: Any = None
        # Several libraries refuse data that leaves nothing to learn.
        if len(self.classes) > 1 and not (table == table[0]).all():
            # Regularisers count a weight of 1 as one row, so the scale matters.
            row_weights = weights * len(y) if np.ptp(weights) else None
            with self._calling_library():
                self.estimator = self._train(self._library(), table, y, row_weights)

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
        return str(import_module(self.module.partition(".")[0]).__version__)

    def _library(self) -> Any:
        return import_module(self.module)

    @contextmanager
    def _calling_library(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except MemoryError:
            raise
        except Exception as error:  # each library has its own kinds, with no common base
            raise InputError(f"{type(self).__name__} failed: {error}") from error


def _checked(name: str, value: Any, kind: Any) -> Any:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and not math.isfinite(plain):
        raise InputError(f"{name} must be finite, not {value!r}")
    try:
        return msgspec.convert(plain, kind)
    except msgspec.ValidationError as error:
        raise InputError(f"{name} cannot be {value!r}: {error}") from None
