"""Choosing a booster's settings by cross-validation on the training rows."""

import numpy as np

from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.calibration import CalibratedForest
from platform_plugins.core.training import Booster, Encoded, Problem

__all__ = ["CalibratedForest", "choice_notes", "train_auto"]

_FOLDS = 3


def train_auto(
    problem: Problem, *, max_estimators: int, max_bins: int | None, n_jobs: int | None
) -> CalibratedForest:
    rounds = min(checked.n_estimators(max_estimators, "max_estimators"), 100)
    data = Encoded(problem, max_bins, n_jobs)
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    rows = np.flatnonzero(weights)
    rows = rows[problem.y[rows].argsort(kind="stable")]
    best = (np.inf, 3, 4.0)
    for depth in (1, 3, 6, 10) if len(rows) >= _FOLDS else ():
        shares = np.zeros((len(problem.y), problem.class_count))
        for fold in range(_FOLDS):
            held, included = rows[fold::_FOLDS], np.ones(len(problem.y), np.bool_)
            included[held] = False
            forest = Booster(data, depth, included=included).boost(rounds)
            shares[held] = forest.probabilities(problem.X[:, held], n_jobs)
        for sharpness in np.geomspace(1, 200, 16).tolist():
            logits = sharpness * shares[rows]
            losses = np.log(np.exp(logits).sum(axis=1)) - sharpness * shares[rows, problem.y[rows]]
            best = min(best, (float(losses @ weights[rows]), depth, sharpness))
    _, depth, sharpness = best
    forest = Booster(data, depth).boost(rounds)
    return CalibratedForest(
        **forest.__getstate__(),
        temperature=float(forest.alphas.sum()) / sharpness or 1.0,
        max_depth=depth,
        learning_rate=1.0,
        min_samples_leaf=1,
    )


def choice_notes(forest: CalibratedForest) -> list[str]:
    """What was chosen, in words."""
    return [
        f"Chose depth {forest.max_depth}, {len(forest.trees)} rounds, learning rate"
        f" {forest.learning_rate:g} and temperature {forest.temperature:.3g}"
    ]
