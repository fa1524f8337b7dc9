"""Target statistics: a feature of many categories, as numbers that a tree can order.

One test parts one category from the rest, which is too slow a way to learn thousands of them.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers, dense_row
from platform_plugins.core.forest import Statistic, with_statistics
from platform_plugins.core.shuffle import Shuffler
from platform_plugins.core.training import Problem

_MANY_CATEGORIES = 24
_TOO_MANY_TO_TEST = 256  # the core would search them by sorting, for next to no gain
_MOST_CLASSES = 8  # that get a statistic: the heaviest
_PARTS = 10
_PRIOR_ROWS = 5


def rich_features(problem: Problem, spans: list[float]) -> list[int]:
    """The features that get statistics."""
    return [
        feature
        for feature in np.flatnonzero(problem.categorical).tolist()
        if spans[feature] >= _MANY_CATEGORIES - 1
        and len(np.unique(dense_row(problem.X, feature))) >= _MANY_CATEGORIES
    ]


def enriched(
    problem: Problem, features: list[int], unit_of: Labels, seed: int
) -> tuple[Problem, tuple[Statistic, ...]]:
    """The problem with derived columns, and how to derive them for new rows.

    A training row's own label must not reach its statistic, so it gets that of the other parts.
    """
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    weights = weights * (len(np.unique(unit_of)) / np.cumsum(weights)[-1])
    part_of = Shuffler(seed).permutation(int(unit_of.max()) + 1)[unit_of] % _PARTS
    X = with_statistics(problem.X, ())
    found = [s for f in features for s in _statistics(f, X[f], problem.y, weights, part_of)]
    statistics, columns = zip(*found, strict=True)
    if len(np.unique(problem.y)) <= _MOST_CLASSES:
        X[[s.feature for s in statistics if len(s.categories) > _TOO_MANY_TO_TEST]] = 0
    categorical = [*problem.categorical, *[False] * len(columns)]
    return replace(problem, X=np.vstack([X, *columns]), categorical=categorical), statistics


def _statistics(
    feature: int, values: Numbers, y: Labels, weights: Floats, part_of: Labels
) -> Iterator[tuple[Statistic, Floats]]:
    """How common each category is, and each class's share of it; with the training rows' values."""
    categories, codes = np.unique(values, return_inverse=True)
    cells = codes * _PARTS + part_of

    def sums(of: Floats) -> tuple[Floats, Floats]:
        """In each category; and for each row, in its category but outside its part."""
        totals: Numbers = np.bincount(codes, of)
        return totals, totals[codes] - np.bincount(cells, of)[cells]

    sizes, other_sizes = sums(weights)
    yield Statistic(feature, categories, sizes, 0.0), sizes[codes]
    totals = np.bincount(y, weights)
    labels = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    for label in labels[: 1 if len(labels) == 2 else _MOST_CLASSES]:
        prior = float(totals[label] / np.cumsum(totals)[-1])
        own, other = sums(weights * (y == label))
        shares = (own + _PRIOR_ROWS * prior) / (sizes + _PRIOR_ROWS)
        column = (other + _PRIOR_ROWS * prior) / (other_sizes + _PRIOR_ROWS)
        yield Statistic(feature, categories, shares, prior), column
