"""The folds of one fit, ready to train on and to score."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers, take_samples
from platform_plugins.core.folds import Rows
from platform_plugins.core.forest import Statistic, with_statistics
from platform_plugins.core.native import sorted_by_feature
from platform_plugins.core.settings import Settings
from platform_plugins.core.shuffle import Shuffler
from platform_plugins.core.training import Encoded, Problem
from platform_plugins.core.tuning import holdout, statistics
from platform_plugins.core.tuning.calibration import Calibration, calibrate, logarithms
from platform_plugins.core.tuning.crew import Crew

_MOST_SCORED_VOTES = 1 << 21  # held-out rows x classes, in a fold
_FEWEST_SCORED_ROWS = 1000


@dataclass(frozen=True)
class InnerFold:
    data: Encoded
    included: NDArray[np.bool_] | None  # the training rows, if `data` has others
    training_rows: int
    statistics: tuple[Statistic, ...]
    scored: Rows  # the held-out rows, or a sample of very many
    X: Numbers  # theirs, with the derived columns


class Folding:
    """Rows of weight 0 take no part. Votes here have a column for each class that has weight."""

    def __init__(self, data: Encoded, settings: Settings, crew: Crew) -> None:
        problem = data.problem
        if not isinstance(problem.X, np.ndarray):
            problem = replace(problem, X=sorted_by_feature(problem.X))
        weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
        totals: Numbers = np.bincount(problem.y, weights, problem.class_count)
        self.trained = totals > 0
        self.log_shares = logarithms(totals[self.trained]) - logarithms(np.cumsum(totals)[-1:])
        self.crew, self._data, self._problem, self._settings = crew, data, problem, settings

        rows, unit_of = holdout.observations(problem, weights)
        self.evidence = holdout.evidence(weights[rows], unit_of)
        self._weights = weights / np.cumsum(weights[rows])[-1] * self.evidence
        self._y = (self.trained.cumsum(dtype=np.int32) - 1)[problem.y]
        self._unit_of = np.zeros(len(weights), np.int32)
        self._unit_of[rows] = unit_of

        self._seed = (settings.random_state or 0) % 2**31
        splits = holdout.splits(problem, rows, unit_of, self._seed)
        rich = statistics.rich_features(problem, data.spans)
        self.folds = crew.map(partial(self._prepared, rich), list(enumerate(splits)))
        self.columns = len((self.folds[0].data if self.folds else data).gaps)

    def truth(self, count: int) -> tuple[Labels, Floats]:
        """The classes and the weights of the rows that the first `count` folds score."""
        rows = np.concatenate([fold.scored for fold in self.folds[:count]])
        return self._y[rows], self._weights[rows]

    def calibrate(self, votes: Floats, count: int, start: Calibration | None = None) -> Calibration:
        return calibrate(votes, *self.truth(count), self.crew.control, start)

    def _prepared(self, rich: list[int], numbered: tuple[int, holdout.Split]) -> InnerFold:
        problem, (number, (train, test)) = self._problem, numbered
        most = max(_MOST_SCORED_VOTES // problem.class_count, _FEWEST_SCORED_ROWS)
        scored = np.sort(test)
        if len(test) > most:
            scored = scored[Shuffler(self._seed).permutation(len(test))[:most]]
        X = take_samples(problem.X, scored)
        if not rich:
            included = np.zeros(len(problem.y), np.bool_)
            included[train] = True
            return InnerFold(self._data, included, len(train), (), scored, X)
        part = Problem(
            take_samples(problem.X, train),
            problem.categorical,
            problem.y[train],
            problem.class_count,
            None if problem.weights is None else problem.weights[train],
        )
        part, derived = statistics.enriched(part, rich, self._unit_of[train], self._seed + number)
        data = Encoded(part, replace(self._settings, n_jobs=1))
        return InnerFold(data, None, len(train), derived, scored, with_statistics(X, derived))
