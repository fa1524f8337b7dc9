"""Replaying a fitted forest on its training rows, in O(rows) a round for any number of classes."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.forest import TIE, WEIGHT_FLOOR, Forest, first_of_the_tied
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError

_ERROR_TOLERANCE = 1e-9  # relative, so that errors near the floor are told apart too
_LEAST_EXPONENT = -700.0  # below this, exp gives slow denormals that no sum would notice


class Replay:
    """The weights of the rows, as training had them. Rows of weight 0 take no part."""

    def __init__(self, forest: Forest, problem: Problem) -> None:
        given = np.ones(len(problem.y)) if problem.weights is None else problem.weights
        self.rows = slice(None) if given.all() else np.flatnonzero(given)
        self.y = problem.y[self.rows]
        self.weights: Floats = np.maximum(given[self.rows] / given.sum(), WEIGHT_FLOOR)
        self._forest, self._X = forest, problem.X

    def rounds(self) -> Iterator[tuple[float, Labels, Floats]]:
        """Each round's alpha, predictions and mistakes (1 or 0), once `weights` reflects them."""
        forest = self._forest
        members = forest.alphas.tolist(), forest.errors.tolist(), forest.member_classes(self._X)
        for number, (alpha, stored, predicted) in enumerate(zip(*members, strict=True), 1):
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
            yield alpha, predicted, wrong

    def _reweight(self, alpha: float, error: float, wrong: Floats) -> None:
        # The right rows shrink, in two halves: exp(alpha) could overflow, exp(-alpha) underflow.
        half = math.exp(-alpha / 2)
        wrong_factor = 1 / (error + (float(self.weights.sum()) - error) * half * half)
        right_factor = half * wrong_factor * half
        weights = wrong * (wrong_factor - right_factor)
        weights += right_factor
        weights *= self.weights
        self.weights = np.maximum(weights, WEIGHT_FLOOR, out=weights)


class Ballot:
    """The votes on weighted rows. Votes only grow, so a row's best rival is a running maximum."""

    def __init__(self, y: Labels, weights: Floats, trained: NDArray[np.bool_]) -> None:
        self._y, self._weights, self._log_weights = y, weights, np.log(weights)
        self._trained, self._positions = trained, np.arange(len(y))
        self._votes = np.zeros((len(trained), len(y)))  # untouched classes cost no memory
        self._own, self._rival, self._margins = np.zeros((3, len(y)))
        self._total = 0.0

    def add(self, alpha: float, predicted: Labels, wrong: Floats) -> None:
        cells = np.multiply(predicted, len(predicted), dtype=np.intp)
        cells += self._positions
        votes = self._votes.reshape(-1)
        raised = votes.take(cells)
        raised += alpha
        votes[cells] = raised
        # Products with 0 and 1 are several times faster than masks that follow no pattern.
        for_rivals = raised * wrong
        raised -= for_rivals
        np.maximum(self._rival, for_rivals, out=self._rival)
        np.maximum(self._own, raised, out=self._own)
        np.subtract(self._own, self._rival, out=self._margins)
        self._total += alpha

    def error(self) -> float:
        """The weight of the rows that `predict` gets wrong."""
        if self._total == 0:
            return float(self._weights @ (self._y != self._trained.argmax()))
        doubt = 2 * TIE * self._total
        wrong = self._margins < -doubt
        close = np.flatnonzero((self._margins <= doubt) ^ wrong)
        wrong[close] = first_of_the_tied(self._votes[:, close].T, self._total) != self._y[close]
        return float(self._weights @ wrong)

    def log_margin_bound(self) -> float:
        """The logarithm of the weighted mean of exp(-margin / 2)."""
        terms = self._margins * -0.5
        terms += self._log_weights
        largest = float(terms.max())
        terms -= largest
        np.maximum(terms, _LEAST_EXPONENT, out=terms)
        return largest + math.log(np.exp(terms, out=terms).sum())
