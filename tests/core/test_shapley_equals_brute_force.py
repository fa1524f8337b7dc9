"""The core's Shapley values are those of the definition, summed over every subset of features."""

import tracemalloc
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import comb

import numpy as np
import pytest

from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Statistic, Tree
from platform_plugins.core.forest import Test as Kind
from platform_plugins.core.settings import Settings
from platform_plugins.core.shapley import shap_values
from platform_plugins.errors import InputError
from tests.core.drawn import drawn_forest, goes_left
from tests.core.problems import grown, random_problem

VALUES = [[0, 1, 2, np.nan], [0.5, 1, 2], [0, 1], [0, 1.5, np.inf], [1, 2]]
CATEGORICAL = [True, False, True, False, False]


def samples(features, rows):
    return np.random.default_rng(1).choice([0, 1, 2, 3, np.nan], (features, rows))


def expectation(tree, payoff, X, known, position=0):
    """Samples x classes. At a test of an unknown feature, a row goes both ways as training did."""
    node = tree.nodes[position]
    if node["test"] == Kind.LEAF:
        return np.tile(payoff(tree, position), (X.shape[1], 1))
    left, right = (expectation(tree, payoff, X, known, node["first"] + side) for side in (0, 1))
    if tree.sources[node["feature"]] in known:
        return np.where(goes_left(node, X[node["feature"]])[:, None], left, right)
    share = tree.nodes["rows"][node["first"]] / node["rows"]
    return share * left + (1 - share) * right


def vote(tree, leaf):
    node = tree.nodes[leaf]
    return np.eye(len(tree.trained))[node["label"]] * tree.alphas[0] * node["value"]


def brute_force(trees, payoff, X):
    count, X = X.shape[0], trees[0].extended(X)
    subsets = [frozenset(s) for size in range(count + 1) for s in combinations(range(count), size)]
    worth = {s: sum(expectation(tree, payoff, X, s) for tree in trees) for s in subsets}
    values = [
        sum((worth[s | {i}] - worth[s]) / comb(count - 1, len(s)) for s in subsets if i not in s)
        / count
        for i in range(count)
    ]
    return np.stack([*values, worth[frozenset()]], axis=1)


def members(forest):
    return [forest.member(index) for index in range(len(forest.trees))]


@pytest.mark.parametrize(("seed", "classes"), list(enumerate([2, 2, 3, 7])))
def test_an_ensembles_values_add_up_to_its_probabilities(seed, classes, each_kernel):
    forest = drawn_forest(seed, VALUES, CATEGORICAL, classes, [0, 1, 4, 25], chain=seed == 1)
    X = samples(5, 150)
    expected = brute_force(members(forest), vote, X) / forest.alphas.sum()
    first = shap_values(forest, X)
    assert np.abs(first - expected).max() < 1e-14
    assert np.abs(first.sum(axis=1) - forest.probabilities(X)).max() < 1e-14
    for _ in each_kernel():
        for rows, n_jobs in [(0, 1), (1, 1), (33, 1), (150, 2)]:
            assert shap_values(forest, X[:, :rows], n_jobs).tobytes() == first[:rows].tobytes()


@pytest.mark.parametrize("pseudo_weight", [0.0, 0.01])
def test_a_trees_values_share_out_its_leaves_probabilities(pseudo_weight):
    problem = random_problem(3, 300, 4)
    tree = replace(grown(problem, None, 5), pseudo_weight=pseudo_weight)
    X = problem.X[:, :70].astype(float)
    expected = brute_force([tree], lambda _, leaf: tree.leaf_probabilities(np.int32([leaf])), X)
    assert np.abs(shap_values(tree, X) - expected).max() < 1e-14
    assert np.abs(expected.sum(axis=1) - tree.probabilities(X)).max() < 1e-14


def test_a_blends_values_are_logits_and_a_derived_column_plays_as_its_source():
    drawn = drawn_forest(0, VALUES, CATEGORICAL, 3, [2, 30, 9], strengths=True)
    statistics = tuple(
        Statistic(feature, np.array([0, 2, np.nan]), np.array([2.0, 0.0, 1.0]), 1.7)
        for feature in (0, 2)
    )
    fields = drawn.common_fields() | {"feature_count": 3, "statistics": statistics}
    blend = Blend(**fields, temperature=0.7, bias=(0.5, -1.0, 0.0), leader=Settings())
    X = samples(3, 100)
    expected = brute_force(members(blend), vote, X) / 0.7
    expected[:, -1] += blend.bias
    values = shap_values(blend, X)
    assert np.abs(values - expected).max() < 1e-13
    odds = np.exp(values.sum(axis=1))
    assert np.abs(odds / odds.sum(axis=1, keepdims=True) - blend.probabilities(X)).max() < 1e-12


def exact_values(tree, x):
    """In fractions, leaf by leaf: subsets of one size are summed as a polynomial's coefficient."""
    values, pending = np.zeros((len(x), len(tree.trained)), object), [(0, {})]
    while pending:
        position, path = pending.pop()
        node = tree.nodes[position]
        if node["test"] != Kind.LEAF:
            feature, children = node["feature"], [node["first"], node["first"] + 1]
            met, share = path.get(feature, (1, 1))
            rows, left = [*map(Fraction, tree.nodes["rows"][children])], goes_left(node, x[feature])
            for child, part, goes in zip(children, rows, (left, not left), strict=True):
                part = Fraction(float(share * part / sum(rows)))
                pending.append((child, path | {feature: (met * int(goes), part)}))
            continue
        for feature, (met, share) in path.items():
            sums = [Fraction(1)]
            for o, z in (path[other] for other in path if other != feature):
                sums = [a * z + b * o for a, b in zip([*sums, 0], [0, *sums], strict=True)]
            weighted = sum(total / comb(len(sums) - 1, size) for size, total in enumerate(sums))
            values[feature, node["label"]] += (met - share) * weighted / len(sums)
    return values.astype(float)


def test_no_digits_are_lost_at_depth_30():
    forest = drawn_forest(0, [[0.5]] * 200, [False] * 200, 2, [34], chain=True)
    tree, x, position = Tree(**forest.common_fields()), np.zeros(200), 0
    while (node := tree.nodes[position])["test"] != Kind.LEAF:  # to the deepest leaf
        right = tree.nodes["test"][node["first"] + 1] != Kind.LEAF
        x[node["feature"]], position = right, node["first"] + right
    assert node["depth"] >= 30
    assert np.abs(shap_values(tree, x[:, None])[0, :-1] - exact_values(tree, x)).max() < 1e-15


def test_values_add_up_along_a_path_of_hundreds_of_features():
    forest = drawn_forest(0, [[-1.0, 2.5]] * 400, [False] * 400, 2, [500], chain=True)
    forest.nodes["rows"] = np.where(forest.nodes["test"] == Kind.LEAF, 0.001, 1)
    X = samples(400, 5)
    assert np.abs(shap_values(forest, X).sum(axis=1) - forest.probabilities(X)).max() < 1e-12


def test_a_model_that_learned_nothing_has_only_a_base_value():
    forest = drawn_forest(0, VALUES, CATEGORICAL, 4, [3])
    forest.trees["alpha"] = 0
    assert shap_values(forest, samples(5, 1)).tolist() == [[*[[0.0] * 4] * 5, [0.25] * 4]]


def test_python_makes_no_second_copy_of_the_output():
    forest, X = drawn_forest(0, VALUES, CATEGORICAL, 50, [5] * 3), samples(5, 2000)
    tracemalloc.start()
    size = shap_values(forest, X).nbytes
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1.1 * size


def test_a_forest_without_row_shares_says_so():
    forest = drawn_forest(0, VALUES, CATEGORICAL, 2, [3])
    forest.nodes["rows"] = np.nan
    with pytest.raises(InputError, match=r"format 1.*share of the training rows"):
        shap_values(forest, samples(5, 1))
