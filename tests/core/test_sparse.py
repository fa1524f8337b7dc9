"""A sparse matrix gives the model and the predictions of the same numbers held densely."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError
from tests.core import plain
from tests.core.problems import (
    boosted,
    booster_of,
    grown,
    plain_arguments,
    random_problem,
    same_bits,
)


def thinned(seed, rows, features):
    """A random problem in which most features are mostly zeros, and some are all zeros."""
    problem = random_problem(seed, rows, features)
    rng = np.random.default_rng([seed, 2])
    density = rng.choice([0, 0.01, 0.03, 0.05, 0.05, 0.6], (features, 1))
    X = np.where(rng.random(problem.X.shape) < density * (1 + problem.y % 2) / 2, problem.X, 0)
    return replace(problem, X=X)


def as_sparse(problem, kind=sparse.csr_array):
    return replace(problem, X=kind(problem.X))


@pytest.mark.parametrize("seed", range(40))
def test_training_equals_its_twin(seed):
    rng = np.random.default_rng([seed, 3])
    problem = thinned(seed, rng.choice([1, 20, 100, 400]), rng.choice([1, 6, 25]))
    max_bins, depth = rng.choice([None, 2, 5, 255]), rng.choice([1, 2, 4, 15])
    settings = max_bins, depth, rng.choice([2, 9]), rng.choice([1, 1, 3])
    expected = plain.fit_tree(*plain_arguments(problem), *settings)
    assert plain.same_tree(plain.from_core(grown(as_sparse(problem), *settings)), expected)
    settings = max_bins, 12 if depth < 4 else 2, depth
    expected = plain.fit_adaboost(*plain_arguments(problem), *settings)
    plain.assert_same_run(boosted(as_sparse(problem), *settings), expected)


@pytest.mark.parametrize("seed", range(30))
def test_other_settings_give_the_dense_model(seed):
    rng = np.random.default_rng([seed, 4])
    problem, included = thinned(seed, 400, 20), (rng.random(400) < 0.8) | (np.arange(400) == 0)
    settings = {
        "splitter": ["best", "random"][seed % 2],
        "max_features": [None, 1, 5][seed % 3],
        "min_samples_leaf": int(rng.choice([1, 3])),
        "min_weight_fraction_leaf": rng.choice([0, 0.01]),
        "included": included if seed % 5 < 2 else None,
    }
    dense, found = (booster_of(p, 6, **settings).boost(4) for p in (problem, as_sparse(problem)))
    assert len(found.trees) == len(dense.trees)
    for index in range(len(dense.trees)):
        assert plain.same_tree(*(plain.from_core(f.member(index)) for f in (found, dense)))
    np.testing.assert_allclose(found.alphas, dense.alphas, rtol=1e-12)


@pytest.mark.parametrize("seed", range(6))
def test_deep_trees_that_peel_a_few_rows_off_at_each_level(seed):
    rng = np.random.default_rng([seed, 5])
    shape = 200, 6000
    X = np.where(rng.random(shape) < 0.004, rng.choice([-1, 1, 2, 3, np.nan], shape), 0)
    X[:40] = rng.random((40, 6000)) < 0.012  # so many rows that some are peeled off them in turn
    y = rng.integers(2 + seed % 3, size=6000, dtype=np.int32)
    problem = Problem(X, [feature % 5 == 4 for feature in range(200)], y, 2 + seed % 3)
    settings = {
        "splitter": ["best", "random"][seed % 2],
        "max_features": 12,
        "min_samples_leaf": 1 + seed // 4,
        "included": rng.random(6000) < 0.9 if seed > 3 else None,
    }
    dense, found = (booster_of(p, 60, **settings).boost(3) for p in (problem, as_sparse(problem)))
    assert found.nodes["depth"].max() > 20
    for index in range(3):
        assert plain.same_tree(*(plain.from_core(f.member(index)) for f in (found, dense)))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("categorical", [False, True])
def test_non_zeros_that_hold_nearly_all_the_weight(classes, categorical):
    for seed in range(12):
        rng = np.random.default_rng(seed)
        X = np.zeros((3, 200))
        X[:, :9] = rng.choice([-2, -1, 1, 1, 2, np.nan], (3, 9)) * rng.integers(2, size=(3, 1))
        X[0, :9] = rng.choice([1, np.nan]) if seed % 2 else -rng.random(9)
        X[1:, 9:12] = rng.normal(size=(2, 3))
        weights = rng.random(200) * np.where(np.arange(200) < 9, 1, 10.0 ** -(3 + 2 * seed))
        y = rng.integers(classes, size=200, dtype=np.int32)
        problem = replace(thinned(0, 200, 3), X=X, y=y, class_count=classes, weights=weights)
        problem.categorical = [categorical] * 3
        expected = plain.fit_tree(*plain_arguments(problem), None, 6)
        assert plain.same_tree(plain.from_core(grown(as_sparse(problem), None, 6)), expected)


def test_rows_without_weight_may_be_the_only_zeros():
    X = np.zeros((2, 200))
    X[:, :8] = [[1, 2, 3, 4, 5, 6, 7, 8], [0, 0, 0, 0, 0, -1, -1, 2]]
    y, weights = np.int32(np.arange(200) % 3), 1.0 * (np.arange(200) < 8)
    problem = replace(thinned(0, 200, 2), X=X, y=y, class_count=3, weights=weights)
    expected = plain.fit_tree(*plain_arguments(problem), None, 6)
    assert plain.same_tree(plain.from_core(grown(as_sparse(problem), None, 6)), expected)


def test_kernels_and_threads_change_no_bit(each_kernel):
    problem = as_sparse(thinned(3, 6000, 300))
    expected = boosted(problem, 255, 3, 4)
    for n_jobs, _ in enumerate(each_kernel(), start=2):
        assert same_bits(boosted(problem, 255, 3, 4, n_jobs=n_jobs), expected)


@pytest.mark.parametrize("rows", [1, 70, 1500])
@pytest.mark.parametrize("depth", [1, 12])
def test_prediction(rows, depth, each_kernel):
    problem = thinned(1, 1500, 20)
    forest, X = boosted(problem, None, 20, depth), problem.X[:, -rows:]
    for _ in each_kernel():
        assert np.array_equal(forest.probabilities(sparse.csc_array(X)), forest.probabilities(X))
        assert np.array_equal(forest.leaves(sparse.csc_array(X)), forest.leaves(X))


@pytest.mark.parametrize(
    "kind", ["csc_matrix", "coo_array", "lil_matrix", "dok_array", "bsr_array"]
)
@pytest.mark.parametrize("dtype", ["?", "i1", "u4", "i8", "f4", "g"])
def test_formats_and_types(kind, dtype):
    problem = thinned(2, 200, 12)
    problem.X = (np.nan_to_num(problem.X).clip(0, 100)).astype(dtype)
    expected = boosted(as_sparse(replace(problem, X=problem.X.astype(float))), None, 4, 3)
    assert same_bits(boosted(as_sparse(problem, getattr(sparse, kind)), None, 4, 3), expected)


def test_cells_out_of_order_repeated_or_zero_and_left_so():
    rows, values = np.array([90, 3, 90, 50, 7]), np.array([1.0, 4, 2, 0, -1])
    X = sparse.csr_array((values, rows, np.array([0, 5])), shape=(1, 100))
    y = np.int32(np.isin(np.arange(100), [3, 7]))
    problem = replace(thinned(0, 100, 1), X=X, categorical=[False], y=y, weights=None)
    expected = grown(as_sparse(replace(problem, X=X.copy().toarray())), None, 3)
    assert same_bits(grown(problem, None, 3), expected)
    assert sorted(expected.nodes["value"][expected.nodes["feature"] == 0]) == [-0.5, 3.5]
    assert (X.indices.tolist(), X.data.tolist()) == ([90, 3, 90, 50, 7], [1, 4, 2, 0, -1])


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(
    ("part", "value"), [("indices", 10**6), ("indices", -1), ("indptr", 10**6)]
)
def test_a_malformed_matrix_is_refused(kind, part, value):
    problem = as_sparse(thinned(2, 200, 12), kind)
    getattr(problem.X, part)[2] = value
    with pytest.raises(InputError, match="malformed sparse matrix"):
        grown(problem, None, 3)
