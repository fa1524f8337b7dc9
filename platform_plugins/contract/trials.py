"""The small problems that the contract sets a model, and the tests of its answers."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from platform_plugins.arrays import Data, Floats, Numbers
from platform_plugins.interfaces import Classifier, Smoothing

TOLERANCE = 1e-6  # leaves room for a model that computes in float32
CLASS_NAME = "class"


class Breach(Exception):
    """The model broke the contract; the message says how."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise Breach(complaint)


@contextmanager
def trying(case: str) -> Iterator[None]:
    """Name the case in whatever goes wrong."""
    try:
        yield
    except Exception as error:
        error.add_note(f"with {case}")
        raise


@dataclass(frozen=True)
class Exercise:
    X: Data
    y: Data
    features: list[str]
    states: dict[str, list[int]]
    smoothing: Smoothing = Smoothing.LAPLACE
    weights: Data = None

    @classmethod
    def easy(cls, features: int = 3, classes: int = 4, rows: int = 160) -> Self:
        """Balanced classes, and features that each equal the class four times out of five."""
        random = np.random.default_rng(rows)
        y = random.permutation(rows).astype(np.int32) % classes
        noise = random.integers(classes, size=(features, rows), dtype=np.int32)
        X = np.where(random.random(noise.shape) < 0.8, y, noise)
        names = [f"x{number}" for number in range(features)]
        return cls(X, y, names, {name: list(range(classes)) for name in (*names, CLASS_NAME)})

    def fit(self, model: Classifier) -> Classifier:
        returned = model.fit(
            self.X, self.y, self.features, CLASS_NAME, self.states, self.smoothing, self.weights
        )
        require(returned is model, "fit must return the model itself")
        return model

    def answer(self, model: Classifier) -> Floats:
        """Fit the model, and return its checked probabilities for the training rows."""
        return checked_probabilities(self.fit(model), self.X)


def checked_probabilities(model: Classifier, X: Numbers) -> Floats:
    answer: Floats = model.predict_proba(X)
    require(
        isinstance(answer, np.ndarray),
        f"predict_proba must return a NumPy array, not a {type(answer).__name__}",
    )
    shape = (np.shape(X)[1], len(model.states[CLASS_NAME]))
    require(
        answer.shape == shape,
        f"predict_proba must have a row per sample and a column per declared class, {shape},"
        f" but has shape {answer.shape}",
    )
    require(answer.dtype == np.float64, f"probabilities must be float64, not {answer.dtype}")
    require(np.isfinite(answer).all(), "the probabilities hold NaN or infinity")
    require(answer.min() >= 0, f"a probability is negative: {answer.min():.6g}")
    sums = answer.sum(axis=1)
    worst = sums[np.abs(sums - 1).argmax()]
    require(abs(worst - 1) <= TOLERANCE, f"a sample's probabilities sum to {worst:.6g}, not 1")
    return answer.copy()


def same(first: Any, second: Any) -> bool:
    first, second = np.asarray(first), np.asarray(second)
    return first.shape == second.shape and bool(np.abs(first - second).max() <= TOLERANCE)
