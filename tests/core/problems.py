"""Seeded random problems that between them reach every path of the core."""

import numpy as np

from platform_plugins.arrays import as_weights
from platform_plugins.core.training import Problem


def random_column(rng, rows):
    """Values, and whether they are categories."""
    kind = rng.integers(9)
    values, categorical = [
        (rng.integers(rng.integers(1, 7), size=rows), True),
        (rng.integers(3, size=rows) * (rng.random(rows) < 0.3), True),
        (rng.integers(40, size=rows), True),
        (rng.integers(-2, 3, size=rows) * 2**40, True),
        (rng.integers(rows, size=rows) * (rng.random(rows) < 0.9), True),
        (rng.integers(12, size=rows), False),
        (rng.normal(size=rows).round(1), False),
        (rng.normal(size=rows), False),
        (rng.choice([-np.inf, -1.0, -0.0, 0.0, 5e-324, 1e308, np.inf], size=rows), False),
    ][kind]
    missing = rng.random(rows) < rng.choice([0, 0, 0.02, 0.3])
    return np.where(missing, np.nan, values), categorical


def random_problem(seed, rows, features):
    rng = np.random.default_rng(seed)
    columns, categorical = zip(*(random_column(rng, rows) for _ in range(features)), strict=True)
    X, classes = np.array(columns), int(rng.choice([2, 2, 3, 5, 10]))
    ranks = X.argsort(axis=1, kind="stable").argsort(axis=1) / rows
    signal = ranks.T @ rng.normal(size=(features, classes))
    y = (signal - signal.mean(axis=0) + rng.normal(0, 0.4, (rows, classes))).argmax(axis=1)
    weights = [
        None,
        rng.integers(4, size=rows) + (np.arange(rows) == 0),
        rng.lognormal(0, 6, rows),
    ][rng.integers(3)]
    weights = None if weights is None else as_weights(weights, rows)
    return Problem(
        X, list(categorical), y.astype(np.int32), classes + int(rng.integers(2)), weights
    )


def plain_arguments(problem):
    return problem.X, problem.y, problem.categorical, problem.class_count, problem.weights


def same_bits(a, b):
    return all(
        getattr(a, name).tobytes() == getattr(b, name).tobytes()
        for name in ("trees", "nodes", "shares")
    )
