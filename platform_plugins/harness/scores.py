"""Scores of samples x classes probabilities against the true labels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels

Counts: TypeAlias = NDArray[np.intp]  # by class

# Keeps the loss of a confident mistake finite, at the value that scikit-learn gives it.
_LEAST_PROBABILITY = np.finfo(np.float64).eps
_CELLS_AT_ONCE = 2**23


@dataclass
class Decisions:
    """The true and the predicted class of each row."""

    y: Labels
    classes: int
    predicted: NDArray[np.intp]

    def counts(self) -> tuple[Counts, Counts, Counts]:
        """How often each class is rightly predicted, true, and predicted."""
        hits, actual, predicted = (
            np.bincount(labels, minlength=self.classes)
            for labels in (self.y[self.y == self.predicted], self.y, self.predicted)
        )
        return hits, actual, predicted

    def confusion_cells(self) -> list[tuple[int, int, int]]:
        """The true class, the predicted class and the count, of each pair that occurs."""
        cells, counts = np.unique(self.y * self.classes + self.predicted, return_counts=True)
        parts = (part.tolist() for part in (*np.divmod(cells, self.classes), counts))
        return list(zip(*parts, strict=True))


class Predictions(Decisions):
    """Probabilities too, asked for in blocks: rows x classes numbers may not fit in memory."""

    def __init__(self, y: Labels, classes: int, answer: Callable[[slice], Floats]) -> None:
        super().__init__(y, classes, np.empty(len(y), np.intp))
        self._slices = slices = blocks_of(len(y), classes)
        self._block = lru_cache(1)(lambda number: answer(slices[number]))
        self.of_truth = np.empty(len(y))  # the probability of the true class
        for rows, block in zip(slices, self.blocks(), strict=True):
            self.predicted[rows] = block.argmax(axis=1)
            self.of_truth[rows] = block[np.arange(len(block)), y[rows]]

    def blocks(self) -> Iterator[Floats]:
        return map(self._block, range(len(self._slices)))


def blocks_of(rows: int, classes: int) -> list[slice]:
    step = max(_CELLS_AT_ONCE // classes, 1)
    return [slice(first, first + step) for first in range(0, rows, step)]


@dataclass(frozen=True)
class Score:
    title: str  # as it stands in a sentence
    of: Callable[[Any], float]  # Predictions, or with `of_counts` any Decisions; NaN if undefined
    lower_is_better: bool = False
    of_counts: Callable[[Counts, Counts, Counts], float] | None = None  # if those suffice

    @property
    def sign(self) -> int:
        """Times this, more is better."""
        return -1 if self.lower_is_better else 1

    def compute(self, y: Labels, probabilities: Floats) -> float:
        return self.of(Predictions(y, probabilities.shape[1], lambda rows: probabilities[rows]))


def _counted(title: str, of_counts: Callable[[Counts, Counts, Counts], float]) -> Score:
    return Score(title, lambda decisions: of_counts(*decisions.counts()), of_counts=of_counts)


def _accuracy(hits: Counts, actual: Counts, predicted: Counts) -> float:
    """In float32, as on the platform, so that equal predictions tie with its scores exactly."""
    return float(np.float32(hits.sum() / actual.sum()))


def _balanced_accuracy(hits: Counts, actual: Counts, predicted: Counts) -> float:
    """The mean recall of the classes present."""
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def _f1_macro(hits: Counts, actual: Counts, predicted: Counts) -> float:
    """The mean F1 of the classes that are present or predicted."""
    mentions = actual + predicted
    return float(np.mean(2 * hits[mentions > 0] / mentions[mentions > 0]))


def _log_loss(predictions: Predictions) -> float:
    of_truth = predictions.of_truth.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return float(-np.log(of_truth).mean())


def _roc_auc_ovr(predictions: Predictions) -> float:
    """The mean one-against-rest area of the classes present. A tie counts one half."""
    y = predictions.y
    present, sizes = np.unique(y, return_counts=True)
    if len(present) < 2:
        return float("nan")
    positives = list(map(np.sort, np.split(predictions.of_truth[y.argsort()], sizes.cumsum()[:-1])))
    # Positives meet every row, and so each other: those pairs are in order half of the time.
    twice_in_order = -(sizes**2)
    for block in predictions.blocks():
        columns = block.T[present]
        columns.sort()
        twice_in_order += [
            column.searchsorted(own, "left").sum() + column.searchsorted(own, "right").sum()
            for column, own in zip(columns, positives, strict=True)
        ]
    return float(np.mean(twice_in_order / (2 * sizes * (len(y) - sizes))))


SCORES = {
    "accuracy": _counted("accuracy", _accuracy),
    "roc-auc-ovr": Score("ROC AUC", _roc_auc_ovr),
    "balanced-accuracy": _counted("balanced accuracy", _balanced_accuracy),
    "f1-macro": _counted("macro F1", _f1_macro),
    "log-loss": Score("log loss", _log_loss, lower_is_better=True),
}
