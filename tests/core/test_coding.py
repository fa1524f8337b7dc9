"""Each way from values to codes gives the plain algorithm's bins."""

import numpy as np
import pytest

from platform_plugins.core.training import Problem
from tests.core import plain
from tests.core.problems import grown

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "heavy tails": lambda rng, n: rng.standard_cauchy(n) ** 3,
    "mostly zeros": lambda rng, n: rng.exponential(size=n) * (rng.random(n) < 0.2),
    "two far clusters": lambda rng, n: rng.random(n) + 1e12 * rng.integers(2, size=n),
    "neighbouring floats": lambda rng, n: 1 + rng.integers(400, size=n) * 2.0**-52,
    "whole range": lambda rng, n: rng.choice([-1, 1], n) * 10 ** rng.uniform(-323, 308, n),
    "some infinite": lambda rng, n: rng.normal(size=n) + rng.choice([0, 0, np.inf, -np.inf], n),
    "mostly missing": lambda rng, n: np.where(rng.random(n) < 0.1, rng.normal(size=n), np.nan),
    "rounded": lambda rng, n: rng.normal(0, 40, n).round(),
    "from one": lambda rng, n: 1.0 + rng.integers(9, size=n),
    "one rare whole number": lambda rng, n: np.append(rng.choice([0.0, 9], n - 1), 4),
}


@pytest.mark.parametrize("max_bins", [3, 255, 300])
@pytest.mark.parametrize("name", COLUMNS)
def test_a_full_tree_splits_between_the_same_bins(name, max_bins, each_kernel):
    rng = np.random.default_rng([len(name), max_bins])
    for rows, weighted in [(600, False), (5000, True)]:
        x, y = COLUMNS[name](rng, rows), np.int32(rng.random(rows) < 0.3)
        weights = rng.random(rows) * (rng.random(rows) < 0.9) if weighted else np.ones(rows)
        kept = weights > 0
        low, high = plain.value_ranges(x[kept], y[kept], weights[kept], max_bins)
        thresholds = set(plain.candidates(low, high, False)[1])
        for _ in each_kernel():
            tree = grown(Problem(x[None], [False], y, 2, weights), max_bins, 10_000)
            assert set(tree.nodes["value"][tree.nodes["feature"] == 0]) <= thresholds
            # Neighbouring bins stay in one leaf only if they are all of one class.
            leaves = tree.leaves(x[None, kept])[0]
            for leaf in np.flatnonzero(tree.nodes["shares"] > 1):
                assert len(np.unique(low[leaves == leaf])) == 1
