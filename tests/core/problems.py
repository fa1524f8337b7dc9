"""Seeded random problems that between them reach every path of the core."""

import numpy as np

from platform_plugins.arrays import as_weights
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Booster, Encoded, Problem, train_adaboost, train_tree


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


def small_codes(seed, rows, heights, classes, categorical=True):
    """Whole numbers below each feature's height, and labels that partly follow from them."""
    rng = np.random.default_rng(seed)
    X = np.array([rng.integers(height, size=rows) for height in heights], np.int16)
    pattern = (X[0] % 2) + (X[-1] > heights[-1] // 2) + (X[len(X) // 2] == 1)
    y = np.where(rng.random(rows) < 0.3, rng.integers(classes, size=rows), pattern % classes)
    return Problem(X, [categorical] * len(X), y.astype(np.int32), classes)


def boosted(problem, max_bins, rounds, depth, learning_rate=1.0, n_jobs=1, **more):
    """The core's ensemble, with the settings in the order of `plain.fit_adaboost`."""
    settings = Settings(
        n_estimators=rounds,
        max_depth=depth,
        learning_rate=learning_rate,
        max_bins=max_bins,
        n_jobs=n_jobs,
        **more,
    )
    return train_adaboost(Encoded(problem, settings), settings)


def grown(problem, max_bins, depth, min_split=2, min_leaf=1, n_jobs=1, **more):
    """The core's tree, with the settings in the order of `plain.fit_tree`."""
    settings = Settings(
        max_depth=depth,
        min_samples_split=min_split,
        min_samples_leaf=min_leaf,
        max_bins=max_bins,
        n_jobs=n_jobs,
        **more,
    )
    return train_tree(Encoded(problem, settings), settings)


def booster_of(problem, depth, included=None, **more):
    settings = Settings(max_depth=depth, n_jobs=1, **more)
    return Booster(Encoded(problem, settings), settings, included)


def plain_arguments(problem):
    return problem.X, problem.y, problem.categorical, problem.class_count, problem.weights


def same_bits(a, b):
    return all(
        getattr(a, name).tobytes() == getattr(b, name).tobytes()
        for name in ("trees", "nodes", "shares")
    )


def unaligned(array):
    shifted = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted
