"""Scores of samples x classes probabilities against the true labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels

# Keeps the loss of a confident mistake finite, at the value that scikit-learn gives it.
_LEAST_PROBABILITY = np.finfo(np.float64).eps


@dataclass(frozen=True)
class Score:
    title: str  # as it stands in a sentence
    compute: Callable[[Labels, Floats], float]  # NaN where the score is undefined
    lower_is_better: bool = False


def confusion_matrix(y: Labels, probabilities: Floats) -> NDArray[np.intp]:
    """Counts by true class, then by predicted class: the first most probable one."""
    classes = probabilities.shape[1]
    cells = y.astype(np.intp) * classes + probabilities.argmax(axis=1)
    return np.bincount(cells, minlength=classes * classes).reshape(classes, classes)


def accuracy(y: Labels, probabilities: Floats) -> float:
    """In float32, as on the platform, so that equal predictions tie with its scores exactly."""
    right = np.count_nonzero(probabilities.argmax(axis=1) == y)
    return float(np.float32(right / len(y)))


def balanced_accuracy(y: Labels, probabilities: Floats) -> float:
    """The mean recall of the classes present."""
    counts = confusion_matrix(y, probabilities)
    support = counts.sum(axis=1)
    return float(np.mean(counts.diagonal()[support > 0] / support[support > 0]))


def f1_macro(y: Labels, probabilities: Floats) -> float:
    """The mean F1 of the classes that are present or predicted."""
    counts = confusion_matrix(y, probabilities)
    mentions = counts.sum(axis=0) + counts.sum(axis=1)
    return float(np.mean(2 * counts.diagonal()[mentions > 0] / mentions[mentions > 0]))


def log_loss(y: Labels, probabilities: Floats) -> float:
    of_truth = probabilities[np.arange(len(y)), y]
    return float(-np.log(of_truth.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)).mean())


def roc_auc_ovr(y: Labels, probabilities: Floats) -> float:
    """The mean one-against-rest area of the classes present. A tie counts one half."""
    present = np.flatnonzero(np.bincount(y))
    if len(present) < 2:
        return float("nan")
    return float(np.mean([_area(probabilities[:, label], y == label) for label in present]))


def _area(probabilities: Floats, is_positive: NDArray[np.bool_]) -> float:
    """The share of positive-negative pairs that are in the right order."""
    positives = np.sort(probabilities[is_positive])
    negatives = np.sort(probabilities[~is_positive])
    below = negatives.searchsorted(positives, "left").sum()
    not_above = negatives.searchsorted(positives, "right").sum()
    return float((below + not_above) / (2 * len(positives) * len(negatives)))


SCORES = {
    "accuracy": Score("accuracy", accuracy),
    "roc-auc-ovr": Score("ROC AUC", roc_auc_ovr),
    "balanced-accuracy": Score("balanced accuracy", balanced_accuracy),
    "f1-macro": Score("macro F1", f1_macro),
    "log-loss": Score("log loss", log_loss, lower_is_better=True),
}
