"""Circuits, walks and staged sums all give the votes of trees followed one row at a time."""

from dataclasses import replace

import numpy as np
import pytest

from platform_plugins.core.forest import Test as Kind
from tests.core import plain
from tests.core.drawn import drawn_forest, plain_leaves, plain_votes
from tests.core.problems import boosted, grown, random_problem, small_codes


def awkward_samples(forest, X, rows):
    """Training values mixed with every threshold, its neighbours, and values never seen."""
    rng = np.random.default_rng(0)
    columns = []
    for feature, column in enumerate(X):
        tested = forest.nodes["value"][forest.nodes["feature"] == feature]
        edges = [tested, np.nextafter(tested, np.inf), np.nextafter(tested, -np.inf)]
        strange = np.concatenate([*edges, [np.nan, np.inf, -np.inf, -0.0, 0.5]])
        usual = rng.random(rows) < 0.6
        columns.append(np.where(usual, rng.choice(column, rows), rng.choice(strange, rows)))
    return np.array(columns)


def plain_trees(forest):
    return [plain.from_core(forest.member(index)) for index in range(len(forest.trees))]


@pytest.mark.parametrize(("seed", "depth"), list(enumerate([1, 1, 2, 3, 3, 6, 6, 14, 14])))
def test_every_way_to_vote(seed, depth, each_kernel):
    problem = random_problem(seed, 1500, 5)
    forest = boosted(problem, 255, 12, depth)
    X, trees = awkward_samples(forest, problem.X, 1100), plain_trees(forest)
    votes = plain.sum_votes(trees, forest.alphas, X, problem.class_count)
    members = [plain.tree_shares(tree, X).argmax(axis=1) for tree in trees]
    for _ in each_kernel():
        probabilities = forest.probabilities(X)
        assert np.array_equal(forest.votes(X), votes)
        assert np.abs(probabilities - plain.level_ties(votes / forest.alphas.sum())).max() < 1e-15
        assert np.array_equal(forest.classes(X), probabilities.argmax(axis=1))
        assert np.array_equal([labels for labels, _, _ in forest.member_votes(X)], members)
        for rows in (0, 1, 8, 23, 65, 300, 512, 513):
            assert np.array_equal(forest.probabilities(X[:, :rows]), probabilities[:rows])
        for rounds, staged in enumerate(forest.staged_probabilities(X), 1):
            assert np.array_equal(staged, forest.rounds(0, rounds).probabilities(X))
        assert np.array_equal(staged, probabilities)


# One feature for each way in which a circuit ranks a column: its tested values, and its kind.
COLUMNS = [
    ([0, 1, 2, 253, np.nan], True),
    ([-np.inf, -1, 0, 0.5, 254, np.nan], True),
    ([*range(400), np.nan], True),
    ([-np.inf, -0.0, 0.0, 5e-324, 2.5, np.inf], False),
    (np.arange(16) - 0.5, False),
    (np.random.default_rng(0).normal(size=700), False),
]


@pytest.mark.parametrize("strengths", [False, True])
@pytest.mark.parametrize(
    ("classes", "sizes"),
    [(2, [3] * 530), (3, [0, 1, 40, 2, 11, 12, 0, 254, 255, 700, 5]), (300, [2, 500, 30, 1] * 2)],
)
def test_each_leaf_adds_its_own_strength(classes, sizes, strengths, each_kernel):
    values, categorical = zip(*COLUMNS, strict=True)
    forest = drawn_forest(classes, values, categorical, classes, sizes, strengths=strengths)
    X = awkward_samples(forest, [np.array(tested, float) for tested in values], 1100)
    votes, leaves = plain_votes(forest, X), plain_leaves(forest, X)
    for _ in each_kernel():
        assert np.array_equal(forest.leaves(X), leaves)
        assert np.array_equal(forest.votes(np.asfortranarray(X)), votes)
        for rows in (1, 13, 50, 700, 1100):
            assert np.array_equal(forest.votes(X[:, :rows]), votes[:rows])


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint64, np.float32])
def test_a_circuit_reads_every_type_as_its_value(dtype, each_kernel):
    values, categorical = zip(*COLUMNS, strict=True)
    forest = drawn_forest(0, values, categorical, 3, [6] * 40)
    whole = np.random.default_rng(0).choice([-256, -2, -1, 0, 1, 2, 253, 254, 255, 256], (6, 600))
    X = whole.astype(dtype)
    for _ in each_kernel():
        assert np.array_equal(forest.votes(X), plain_votes(forest, X.astype(float)))


@pytest.mark.parametrize("cuts", [254 * 256 - 1, 254 * 256])
def test_the_most_cuts_that_a_circuit_takes_and_one_more(cuts):
    stump = drawn_forest(1, [[0]], [False], 2, [1])
    nodes = np.tile(stump.nodes, cuts)
    nodes["value"][::3], nodes["test"][::3] = np.arange(cuts), Kind.AT_MOST
    nodes["label"][1::3], nodes["label"][2::3] = 0, 1
    trees = np.tile(stump.trees, cuts)
    trees["alpha"] = 1
    forest = replace(stump, trees=trees, nodes=nodes, shares=np.tile(stump.shares, cuts))
    X = np.append(np.arange(cuts - 300.0, cuts + 1), np.nan)[None]
    assert np.array_equal(forest.votes(X)[:, 1], np.nan_to_num(X[0], nan=cuts))


@pytest.mark.parametrize("seed", range(6))
def test_a_lone_tree_gives_its_leaves_shares(seed, each_kernel):
    problem = random_problem(seed, 600, 4)
    tree = grown(problem, None, 2 + 2 * seed)
    X = awkward_samples(tree, problem.X, 700)
    expected = plain.tree_shares(plain.from_core(tree), X)
    for _ in each_kernel():
        assert np.array_equal(tree.probabilities(X), expected)
        assert np.array_equal(tree.classes(X), expected.argmax(axis=1))


@pytest.mark.parametrize("rows", [1, 2000])
def test_trees_without_a_test_vote_too(rows, each_kernel):
    problem = small_codes(0, 2000, [1], 4)
    forest = boosted(problem, None, 3, 1)
    assert forest.sizes() == (3, 3, 0)
    X = problem.X[:, :rows]
    for _ in each_kernel():
        expected = plain.sum_votes(plain_trees(forest), forest.alphas, X, 4)
        assert np.array_equal(forest.votes(X), expected)


def test_labels_need_only_the_classes_that_get_votes():
    forest = drawn_forest(0, [[0, 1, 2]] * 3, [True] * 3, 1000, [2] * 40)
    forest.trees["alpha"] = 1  # for ties
    X = np.random.default_rng(0).integers(4, size=(3, 600))
    assert np.array_equal(forest.classes(X), plain_votes(forest, X).argmax(axis=1))


def test_votes_within_the_tie_are_levelled(each_kernel):
    forest = boosted(small_codes(0, 200, [1], 4), None, 2, 1)
    trees = forest.trees.copy()
    trees["alpha"] = np.where(forest.nodes["label"] == forest.nodes["label"].max(), 1 + 1e-10, 1)
    close = type(forest)(**forest.__getstate__() | {"trees": trees})
    for _ in each_kernel():
        for X in (np.zeros((1, 1)), np.zeros((1, 100))):
            first, second = close.probabilities(X)[0, forest.nodes["label"]]
            assert first == second
            assert set(close.classes(X)) == {forest.nodes["label"].min()}


def test_the_core_is_never_given_arrays_of_the_wrong_shape_or_type():
    problem = small_codes(0, 50, [3, 3], 2)
    forest = boosted(problem, None, 3, 1)
    with pytest.raises(ValueError, match="2 features"):
        forest.probabilities(problem.X[:1])
    with pytest.raises(ValueError, match="samples x classes"):
        forest.votes(problem.X, add_to=np.zeros((49, 2)))
    with pytest.raises(TypeError, match="double"):
        forest.votes(problem.X, add_to=np.zeros((50, 2), np.float32))
    with pytest.raises(ValueError, match="contiguous"):
        forest.votes(problem.X, add_to=np.zeros((50, 2), order="F"))
