"""Small nodes weigh a shortlist of tests and skip the brackets that cannot win. The trees stay the
plain algorithm's. Each run is long enough for the core to make its shortlist."""

from dataclasses import replace

import numpy as np
import pytest

from platform_plugins.arrays import as_weights
from platform_plugins.core.training import Problem
from tests.core import plain
from tests.core.plain_draws import Draws
from tests.core.problems import boosted, plain_arguments, same_bits, small_codes


def many_codes(seed, rows=350, features=7, classes=3, missing=0.0):
    """Numbers of 30 to 250 codes: even, skewed, mostly zero, and nearly the same as another."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(features, rows))
    y = (X[:3].T @ rng.normal(size=(3, classes)) + rng.normal(size=(rows, classes))).argmax(axis=1)
    X[1], X[2], X[-1] = np.exp(X[1]), np.maximum(X[2], 0), -X[0] + rng.normal(0, 0.02, rows)
    X = np.round(X * rng.uniform(8, 50, (features, 1)))
    X[rng.random(X.shape) < missing * (1 + y) / classes] = np.nan
    return Problem(X, [False] * features, y.astype(np.int32), classes)


@pytest.fixture
def check(each_kernel):
    def check(problem, rounds, depth, draws=None, limits=(), **settings):
        first, *others = (boosted(problem, 255, rounds, depth, **settings) for _ in each_kernel())
        arguments = *plain_arguments(problem), 255, rounds, depth
        plain.assert_same_run(first, plain.fit_adaboost(*arguments, draws=draws, limits=limits))
        assert all(same_bits(first, other) for other in others)

    return check


@pytest.mark.parametrize("classes", [2, 3, 9, 20])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_thresholds_inside_brackets(classes, missing, check):
    check(many_codes(classes, classes=classes, missing=missing), 8, 5)


def test_many_classes_in_large_nodes_with_small_gains(check):
    check(many_codes(4, rows=2500, classes=14, missing=0.05), 6, 3)


@pytest.mark.parametrize("orders_of_magnitude", [6, 12, 40])
def test_light_rows_that_leave_many_tests_tied(orders_of_magnitude, check):
    exponents = np.random.default_rng(0).uniform(-orders_of_magnitude, 0, 350)
    problem = replace(many_codes(1, missing=0.1), weights=as_weights(10**exponents, 350))
    check(problem, 8, 5)


def test_no_test_gains_anything(check):
    problem = many_codes(2, rows=150, classes=2, missing=0.1)
    # Each row with a high first number has a twin of the other class.
    twinned = problem.X[0] > -15
    X, y = np.hstack([problem.X, problem.X[:, twinned]]), np.r_[problem.y, 1 - problem.y[twinned]]
    check(replace(problem, X=X, y=y), 6, 9)


@pytest.mark.parametrize(("rows", "share"), [(3, 0), (20, 0), (1, 0.04), (5, 0.01)])
def test_least_rows_and_weight_in_a_leaf(rows, share, check):
    settings = {"min_samples_leaf": rows, "min_weight_fraction_leaf": share}
    check(many_codes(3, missing=0.2), 8, 5, limits=(2, rows, share), **settings)


def test_some_features_tried(check):
    check(many_codes(4), 8, 5, draws=Draws(3, False, 1), max_features=3, random_state=1)


def test_more_cells_than_one_task_takes(check):
    check(many_codes(5, rows=200, features=130), 7, 4)


@pytest.mark.parametrize("categorical", [True, False])
@pytest.mark.parametrize("features", [1, 3, 5, 8, 10, 12, 14, 19, 25, 31])
def test_every_number_of_sums_held_in_registers(features, categorical, check):
    check(small_codes(features, 150, np.resize([5, 2, 4, 3], features), 5, categorical), 15, 5)


def test_threads_change_no_bit():
    problem = many_codes(6, rows=500, features=900, classes=6)
    assert same_bits(*(boosted(problem, 255, 3, 5, n_jobs=n_jobs) for n_jobs in (1, 3)))


def test_back_to_histograms_where_few_brackets_can_be_skipped(check):
    problem = many_codes(7, rows=1500, features=3, classes=2)
    noise = np.random.default_rng(7).integers(2, size=1500, dtype=np.int32)
    check(replace(problem, y=noise), 4, 8)
