"""SAMME over any weak learner, in plain NumPy and by the core's rules. See docs/algorithm.md."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.ballot import TIE, Ballot
from platform_plugins.core.forest import WEIGHT_FLOOR, Stop
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Problem

_PERFECT_VOTE = 10.0


@dataclass(frozen=True, eq=False)
class Committee:
    """Fitted models that vote, with the methods of a `Forest` that need no trees."""

    members: Sequence[Any]
    ask: Callable[[Any, Numbers], Labels]  # a member's class codes for X
    alphas: Floats
    errors: Floats
    trained: NDArray[np.bool_]
    stop: Stop
    head_start = None

    def rounds(self, start: int, end: int) -> Self:
        kept = slice(start, end)
        return replace(
            self, members=self.members[kept], alphas=self.alphas[kept], errors=self.errors[kept]
        )

    def member_votes(self, X: Numbers) -> Iterator[tuple[Labels, float, float]]:
        for member, alpha in zip(self.members, self.alphas.tolist(), strict=True):
            yield self.ask(member, X), alpha, 1.0

    def probabilities(self, X: Numbers, n_jobs: int | None = None) -> Floats:
        return self._counted(X).shares()

    def classes(self, X: Numbers, n_jobs: int | None = None) -> Labels:
        return self._counted(X).winners()

    def votes(self, X: Numbers) -> Floats:
        return self._counted(X).votes.T

    def staged_probabilities(self, X: Numbers, n_jobs: int | None = None) -> Iterator[Floats]:
        return map(Ballot.shares, self._stages(X))

    def staged_classes(self, X: Numbers, n_jobs: int | None = None) -> Iterator[Labels]:
        return map(Ballot.winners, self._stages(X))

    def _stages(self, X: Numbers) -> Iterator[Ballot]:
        return Ballot(X.shape[1], self.trained).stages(self.member_votes(X))

    def _counted(self, X: Numbers) -> Ballot:
        *_, ballot = self._stages(X)
        return ballot


class RowWeights:
    """The shares of the weight from round to round. Rows of weight 0 take no part."""

    def __init__(self, problem: Problem) -> None:
        given = np.ones(len(problem.y)) if problem.weights is None else problem.weights
        self._count = len(given)
        self.rows = slice(None) if given.all() else np.flatnonzero(given)
        self.y = problem.y[self.rows]
        self.weights: Floats = np.maximum(given[self.rows] / given.sum(), WEIGHT_FLOOR)

    def of_every_row(self) -> Floats:
        weights = np.zeros(self._count)
        weights[self.rows] = self.weights
        return weights

    def mistakes(self, predicted: Labels) -> tuple[Floats, float]:
        """1 for each wrong row and 0 for the others, and the weight of the wrong ones."""
        wrong = (predicted != self.y).astype(np.float64)
        return wrong, float(self.weights @ wrong)

    def reweight(self, wrong: Floats, error: float, alpha: float) -> None:
        # The right rows shrink, in two halves: exp(alpha) could overflow, exp(-alpha) underflow.
        half = math.exp(-alpha / 2)
        wrong_factor = 1 / (error + (float(self.weights.sum()) - error) * half * half)
        right_factor = half * wrong_factor * half
        weights = wrong * (wrong_factor - right_factor)
        weights += right_factor
        weights *= self.weights
        self.weights = np.maximum(weights, WEIGHT_FLOOR, out=weights)


def boost(
    problem: Problem,
    settings: Settings,
    fit: Callable[[Floats, int], Any],
    ask: Callable[[Any, Numbers], Labels],
) -> Committee:
    """`fit` makes a member from the rows' weights, which sum to 1, and a seed of its own."""
    rows, seeds = RowWeights(problem), np.random.RandomState((settings.random_state or 0) % 2**32)
    trained = np.bincount(rows.y, minlength=problem.class_count) > 0
    classes, ballot = int(trained.sum()), Ballot(len(rows.y), trained)
    kept: list[tuple[Any, float, float]] = []
    stop = Stop.ALL_ROUNDS
    while stop == Stop.ALL_ROUNDS and len(kept) < settings.n_estimators:
        member = fit(rows.of_every_row(), seeds.randint(2**31 - 1))
        predicted = ask(member, problem.X)[rows.rows]
        wrong, error = rows.mistakes(predicted)
        if error == 0:
            stop, deficit = Stop.PERFECT_TREE, -float(ballot.margins(rows.y).min())
            alpha = max(_PERFECT_VOTE + math.log(max(classes - 1, 1)), 1 + deficit)
        elif error >= 1 - 1 / classes - TIE:
            stop, alpha = Stop.CHANCE_LEVEL, 0.0
        else:
            alpha = settings.learning_rate * math.log((1 - error) / error * (classes - 1))
            rows.reweight(wrong, error, alpha)
            ballot.add(predicted, alpha)
        if stop != Stop.CHANCE_LEVEL or not kept:
            kept.append((member, alpha, error))
    members, alphas, errors = zip(*kept, strict=True)
    return Committee(members, ask, np.array(alphas), np.array(errors), trained, stop)
