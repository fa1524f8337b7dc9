"""Replaying a fitted forest on its training rows, in O(rows) a round for any number of classes."""

import math
from collections.abc import Iterator

import numpy as np

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.forest import WEIGHT_FLOOR, Forest
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError

_ERROR_TOLERANCE = 1e-9  # relative, so that errors near the floor are told apart too


class Replay:
    """The weights of the rows, as training had them. Rows of weight 0 take no part."""

    def __init__(self, forest: Forest, problem: Problem) -> None:
        given = np.ones(len(problem.y)) if problem.weights is None else problem.weights
        self.rows = slice(None) if given.all() else np.flatnonzero(given)
        self.y = problem.y[self.rows]
        self.weights: Floats = np.maximum(given[self.rows] / given.sum(), WEIGHT_FLOOR)
        self._forest, self._X = forest, problem.X

    def rounds(self) -> Iterator[tuple[Labels, float]]:
        """Each round's predictions and alpha, once `weights` reflects them."""
        forest = self._forest
        members = zip(forest.member_votes(self._X), forest.errors.tolist(), strict=True)
        for number, ((predicted, alpha, _), stored) in enumerate(members, 1):
            predicted = predicted[self.rows]
            wrong = (predicted != self.y).astype(np.float64)
            error = float(self.weights @ wrong)
            if not math.isclose(error, stored, rel_tol=_ERROR_TOLERANCE):
                raise InputError(
                    "these are not the rows, labels and weights that the model was fitted to: the"
                    f" error of round {number} is {error:.10g} on them, but was {stored:.10g} in"
                    " training. The bounds speak only of the training rows; use staged_score for"
                    " others"
                )
            if error > 0:
                self._reweight(alpha, error, wrong)
            yield predicted, alpha

    def _reweight(self, alpha: float, error: float, wrong: Floats) -> None:
        # The right rows shrink, in two halves: exp(alpha) could overflow, exp(-alpha) underflow.
        half = math.exp(-alpha / 2)
        wrong_factor = 1 / (error + (float(self.weights.sum()) - error) * half * half)
        right_factor = half * wrong_factor * half
        weights = wrong * (wrong_factor - right_factor)
        weights += right_factor
        weights *= self.weights
        self.weights = np.maximum(weights, WEIGHT_FLOOR, out=weights)
