"""Randomised trees and the logistic loss equal their plain twins, with the same bits anywhere."""

import numpy as np
import pytest

from platform_plugins.core.forest import Stop
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Booster, Encoded, Problem
from tests.core import plain
from tests.core.plain_draws import Draws
from tests.core.problems import boosted, grown, plain_arguments, random_problem, same_bits


def named(draws):
    splitter = "random" if draws.random_tests else "best"
    return {"max_features": draws.features, "splitter": splitter, "random_state": draws.seed}


def logistic(problem, draws, rounds, depth, n_jobs=1):
    settings = Settings(
        max_depth=depth, learning_rate=0.5, max_bins=255, n_jobs=n_jobs, **named(draws)
    )
    return Booster(Encoded(problem, settings), settings, logistic=True).boost(rounds)


@pytest.mark.parametrize("seed", range(60))
def test_random_problems_and_settings(seed, each_kernel):
    rng = np.random.default_rng([seed, 2])
    features = int(rng.choice([1, 2, 7, 14, 22, 45]))
    problem = random_problem(seed, rng.choice([2, 10, 40, 150, 400]), features)
    draws = Draws(int(rng.choice([1, 3, features // 2 + 1, features])), seed % 3 > 0, seed)
    max_bins, depth = rng.choice([None, 8, 255]), rng.choice([1, 2, 3, 6])
    limits = max_bins, depth, rng.choice([2, 9]), rng.choice([1, 1, 2, 7])
    tree = plain.fit_tree(*plain_arguments(problem), *limits, draws=draws)
    run = plain.fit_adaboost(*plain_arguments(problem), max_bins, 4, depth, 0.5, draws=draws)
    for _ in each_kernel():
        assert plain.same_tree(plain.from_core(grown(problem, *limits, **named(draws))), tree)
        plain.assert_same_run(boosted(problem, max_bins, 4, depth, 0.5, **named(draws)), run)


@pytest.mark.parametrize("seed", range(12))
def test_the_logistic_loss(seed):
    problem, draws = random_problem(seed, 200, 6), Draws(4, seed % 3 > 0, seed)
    forest = logistic(problem, draws, 6, 3)
    weights = np.ones(200) if problem.weights is None else problem.weights
    X, y, given, low, high = plain.prepare(problem.X, problem.y, problem.categorical, weights, 255)
    given, truth = given * len(y), np.eye(problem.class_count)[y]
    p = np.tile(given @ truth / len(y), (len(y), 1))
    for number in range(6):
        doubts = given * (1 - p[truth == 1] + 1e-12)
        dealer = draws.dealer(number, low, high)
        tree = plain.grow(low, high, problem.categorical, truth * doubts[:, None], 3, dealer=dealer)
        member = forest.member(number)
        assert plain.same_tree(plain.from_core(member), tree)
        leaves = member.leaves(X)[0]
        error = doubts @ (member.nodes["label"][leaves] != y) / doubts.sum()
        assert member.errors[0] == pytest.approx(error)
        for leaf in np.unique(leaves):
            rows, node = leaves == leaf, member.nodes[leaf]
            slopes = given[rows] @ (truth - p)[rows]
            steps = slopes / (1 + given[rows] @ (p * (1 - p))[rows])
            promise = np.where(truth[rows].any(axis=0), steps * abs(slopes), -np.inf)
            assert promise[node["label"]] == pytest.approx(promise.max(), abs=1e-8)
            assert node["value"] == pytest.approx(steps[node["label"]].clip(0, 4), abs=1e-9)
            p[rows, node["label"]] *= np.exp(0.5 * node["value"])
        p /= p.sum(axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("rows", "features", "draws"),
    [
        (150_000, 3, Draws(3, True, 1)),
        (6_000, 70, Draws(35, True, 2)),
        (6_000, 70, Draws(3, False, 3)),
    ],
)
def test_kernels_and_threads(rows, features, draws, each_kernel):
    problem = random_problem(draws.seed, rows, features)
    first = boosted(problem, 255, 3, 4, **named(draws)), logistic(problem, draws, 3, 4)
    for _ in each_kernel():
        assert same_bits(boosted(problem, 255, 3, 4, n_jobs=3, **named(draws)), first[0])
        assert same_bits(logistic(problem, draws, 3, 4, n_jobs=3), first[1])


def test_the_seed_decides_and_none_is_zero():
    problem = random_problem(0, 100, 5)
    unseeded, zero, one = (
        boosted(problem, 255, 5, 3, splitter="random", random_state=seed) for seed in (None, 0, 1)
    )
    assert same_bits(unseeded, zero)
    assert not same_bits(zero, one)


def test_a_seed_changes_nothing_when_every_test_is_tried():
    problem = random_problem(0, 100, 5)
    seeded = boosted(problem, 255, 5, 3, max_features=1.0, random_state=7)
    assert same_bits(seeded, boosted(problem, 255, 5, 3))


@pytest.mark.parametrize(("y", "alpha"), [([0, 0, 1, 1], np.log(7)), ([0, 1, 0, 1], 0)])
def test_neither_a_perfect_nor_a_useless_random_tree_ends_the_run(y, alpha):
    problem = Problem(np.array([[0, 0, 1, 1]]), [False], np.array(y, np.int32), 2)
    forest = boosted(problem, 255, 5, 1, splitter="random")
    assert forest.stop == Stop.ALL_ROUNDS
    assert forest.alphas == pytest.approx([alpha] * 5)
