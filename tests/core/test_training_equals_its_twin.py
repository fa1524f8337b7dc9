"""Whatever shortcuts the core takes, on whichever kernel, it grows the plain algorithm's trees."""

from dataclasses import replace

import numpy as np
import pytest

from platform_plugins.arrays import as_weights
from platform_plugins.core.forest import Stop
from platform_plugins.core.training import Problem
from tests.core import plain
from tests.core.problems import (
    boosted,
    booster_of,
    grown,
    plain_arguments,
    random_problem,
    same_bits,
    small_codes,
)


@pytest.fixture
def check_tree(each_kernel):
    def check(problem, *settings):
        expected = plain.fit_tree(*plain_arguments(problem), *settings)
        for _ in each_kernel():
            assert plain.same_tree(plain.from_core(grown(problem, *settings)), expected)

    return check


@pytest.fixture
def check_boosting(each_kernel):
    def check(problem, *settings):
        first, *others = (boosted(problem, *settings) for _ in each_kernel())
        plain.assert_same_run(first, plain.fit_adaboost(*plain_arguments(problem), *settings))
        assert all(same_bits(first, other) for other in others)
        return first

    return check


@pytest.mark.parametrize("seed", range(60))
def test_random_problems_and_settings(seed, check_tree, check_boosting):
    rng = np.random.default_rng([seed, 1])
    problem = random_problem(seed, rng.choice([1, 3, 10, 40, 150, 500]), rng.choice([1, 2, 5, 12]))
    max_bins, depth = rng.choice([None, 8, 255, 300]), rng.choice([1, 2, 3, 6, 12])
    check_tree(problem, max_bins, depth, rng.choice([2, 2, 9]), rng.choice([1, 1, 2, 7]))
    check_boosting(problem, max_bins, 10 if depth < 4 else 2, depth, rng.choice([1, 1, 0.3, 1.9]))


@pytest.mark.parametrize(
    ("seed", "depth", "rounds"),
    [(0, 1, 1000), (1, 1, 1000), (2, 2, 1000), (3, 3, 1000), (4, 5, 200), (5, 8, 200)],
)
def test_long_runs(seed, depth, rounds, check_boosting):
    forest = check_boosting(random_problem(seed, 200, 4), 255, rounds, depth)
    assert len(forest.trees) == rounds


@pytest.mark.parametrize("categorical", [True, False])
@pytest.mark.parametrize(
    "heights",
    [[2] * 70, [3, 5, 4, 2] * 7, [16] * 16, [254, 2], [255, 256, 257], [2] * 8 + [128] * 3],
    ids=["eight to a byte", "mixed", "two to a byte", "largest read", "largest code", "uneven"],
)
def test_every_way_to_pack_features(heights, categorical, check_tree, check_boosting):
    problem = small_codes(
        len(heights), 2000 if max(heights) > 200 else 600, heights, 3, categorical
    )
    problem.X[:, : max(heights)] = np.arange(max(heights)) % np.c_[heights]  # every code occurs
    check_tree(problem, None, 5, 2, 3)
    check_boosting(problem, None, 3, 3)


@pytest.mark.parametrize("heights", [[5, 3], [2] * 10], ids=["one layer", "two layers"])
def test_classes_longer_than_a_stretch_of_the_sum(heights, check_boosting):
    problem = small_codes(0, 150_000, heights, 2)
    assert np.bincount(problem.y).min() > 65_536
    check_boosting(problem, None, 3, 2)


@pytest.mark.parametrize("max_bins", [None, 2, 255, 256, 400])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_features_of_many_values(max_bins, missing, check_tree, check_boosting):
    rng = np.random.default_rng(7)
    X = rng.normal(size=(3, 900))
    X[2] = rng.integers(2000, size=900) * (X[2] > 0.2)  # one category holds most of the weight
    y = (X[0] + (X[2] > 0) + rng.normal(size=900) > 1).astype(np.int32) + (X[1] > 1.8)
    X[rng.random(X.shape) < missing * (1 + y) / 2] = np.nan
    problem = Problem(X, [False, False, True], y, 3, as_weights(rng.random(900), 900))
    check_tree(problem, max_bins, 5, 2, 4)
    check_boosting(problem, max_bins, 4, 2)


@pytest.mark.parametrize("seed", range(8))
def test_weights_too_uneven_for_subtraction(seed, check_tree, check_boosting):
    exponents = np.random.default_rng(seed).uniform(-[12, 40, 300, 320][seed % 4], 0, 300)
    problem = replace(random_problem(seed, 300, 5), weights=as_weights(10**exponents, 300))
    check_tree(problem, None, 8)
    check_boosting(problem, None, 15, 3)


@pytest.mark.parametrize("learning_rate", [1, 1.9])
def test_weights_across_the_whole_range_of_numbers(learning_rate, check_boosting):
    for seed in range(40):
        weights = as_weights(10 ** np.random.default_rng(seed).uniform(-320, 0, 8), 8)
        problem = replace(small_codes(seed, 8, [3, 3], 3), weights=weights)
        check_boosting(problem, None, 8, 2, learning_rate)


@pytest.mark.parametrize("light", [1e-320, 3e-300])
def test_no_weight_falls_below_the_floor(light, check_boosting):
    # The first round halves the last row's weight, and the second gets only that row wrong.
    X, y = np.array([[0, 1, 0, 1], [0, 1, 1, 0]]), np.int32([0, 1, 1, 1])
    problem = Problem(X, [True, True], y, 2, as_weights([1, 1, 1e-12, light], 4))
    assert check_boosting(problem, None, 6, 1).errors[1] / plain.FLOOR == pytest.approx(1)


def test_values_exactly_on_a_quantile(check_tree):
    for thirds in range(2, 22, 2):
        rows = np.arange(3 * thirds)
        check_tree(Problem(rows[None], [False], np.int32(rows % 2), 2), 2 * thirds, len(rows))


def test_one_of_many_categories_holds_nearly_all_the_weight(check_tree):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = np.maximum(np.arange(-9, 291), 0)[None]
        weights = as_weights(rng.random(300) * np.where(X[0] > 0, 2e-10, 1), 300)
        check_tree(
            Problem(X, [True], rng.integers(3, size=300, dtype=np.int32), 3, weights), None, 2
        )


def test_many_classes(check_tree, check_boosting):
    problem = small_codes(1, 700, [200, 9, 40], 150, categorical=False)
    check_tree(problem, None, 9)
    check_boosting(problem, None, 6, 2)


@pytest.mark.parametrize("seed", range(12))
def test_included_rows_are_as_good_as_a_table_of_their_own(seed, each_kernel):
    problem = random_problem(seed, 600, 4)
    included = np.random.default_rng(seed).random(600) < 0.7
    if seed % 3 == 0:
        included &= problem.y != problem.y[0]
    weights = included * (1 if problem.weights is None else problem.weights)
    expected = plain.fit_adaboost(*plain_arguments(replace(problem, weights=weights)), None, 5, 2)
    for _ in each_kernel():
        booster = booster_of(problem, 2, included=included)
        plain.assert_same_run(booster.boost(5), expected)


def test_a_perfect_tree_outvotes_the_others_on_the_included_rows_only(check_boosting):
    # The last row contradicts the second, on which all the trees agree.
    X = np.array([[0, 2, 1, 1, 1, 2, 0, 2], [2, 0, 0, 1, 2, 2, 2, 0]])
    weights = as_weights([1e-6, 1, 1, 1, 1, 1e-6, 1e-6, 1], 8)
    problem = Problem(X, [False, False], np.int32([1, 1, 1, 0, 1, 0, 1, 0]), 2, weights)
    included = np.arange(8) < 7
    expected = check_boosting(replace(problem, weights=weights * included), None, 20, 2)
    assert expected.stop == Stop.PERFECT_TREE
    assert expected.alphas[-1] > 11
    assert same_bits(booster_of(problem, 2, included=included).boost(20), expected)


@pytest.mark.parametrize("included", [[False, False], [True], [False, True]])
def test_a_booster_needs_a_weighted_row(included):
    problem = Problem(np.array([[0, 1]]), [True], np.int32([0, 1]), 2, as_weights([1, 0], 2))
    with pytest.raises(ValueError, match="included"):
        booster_of(problem, 1, included=np.array(included))


@pytest.mark.parametrize("seed", range(30))
def test_a_least_weight_in_each_leaf(seed, each_kernel):
    problem = random_problem(seed, rows=[30, 400][seed % 2], features=6)
    least = [0.01, 0.1, 0.5][seed % 3]
    min_leaf = 1 + seed % 5 // 3
    expected = plain.fit_tree(*plain_arguments(problem), None, 5, 2, min_leaf, least)
    for _ in each_kernel():
        tree = booster_of(
            problem, 5, min_samples_leaf=min_leaf, min_weight_fraction_leaf=least
        ).boost(1)
        assert plain.same_tree(plain.from_core(tree), expected)
