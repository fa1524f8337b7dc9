"""Nothing that a model is trained on, or chosen by, depends on the test rows."""

from dataclasses import replace

import numpy as np
import pytest

from platform_plugins import Smoothing
from platform_plugins.datasets import Dataset
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design
from platform_plugins.harness.discretizers import DISCRETIZERS
from platform_plugins.harness.search import Search

DESIGN = Design(3, True, (1,), True, "mdlp", Smoothing.NONE, "log-loss")
TRAIN, TEST = np.arange(100), np.arange(100, 150)


def data_with_test_rows_from(seed):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=150, dtype=np.int32)
    X = np.array([rng.normal(3 * y), rng.normal(y), rng.integers(2, size=150)])
    X[1:, :5] = np.nan
    other = np.random.default_rng(seed)
    X[:2, TEST], y[TEST] = other.normal(0, 50, (2, 50)), other.integers(3, size=50)
    return Dataset("d", X, y, ["a", "b", "c"], "class", ["x", "y", "z"], {"c": ["no", "yes"]})


@pytest.mark.parametrize("algorithm", DISCRETIZERS)
def test_test_rows_do_not_reach_the_discretizer(algorithm):
    design = replace(DESIGN, discretizer=algorithm)
    one, other = (design.prepare(data_with_test_rows_from(seed), TRAIN, TEST) for seed in (1, 2))
    assert (one.test.X != other.test.X).any()
    assert (one.train.X == other.train.X).all()
    assert one.states == other.states
    for name, training, testing in zip(one.features, one.train.X, one.test.X, strict=True):
        assert {*training, *testing} <= set(one.states[name])


def test_test_rows_do_not_reach_the_choice_of_hyperparameters(lab):
    grid = [{"sharpness": sharpness} for sharpness in (0.5, 2, 8)]
    search = Search(ConfiguredModel.with_defaults("Centroids"), grid, nested=3)
    folds = (DESIGN.prepare(data_with_test_rows_from(seed), TRAIN, TEST) for seed in (1, 2))
    one, other = (search.run(fold, DESIGN, seed=1) for fold in folds)
    assert one.test.score != other.test.score
    assert one.inner_scores == other.inner_scores


def test_a_missing_category_is_the_last_state_when_discretizing():
    fold = DESIGN.prepare(data_with_test_rows_from(1), TRAIN, TEST)
    assert fold.states["c"] == [0, 1, 2]
    assert fold.train.X[2, :5].tolist() == [2] * 5
