"""Features of many categories are learned through statistics that leak no label."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from platform_plugins import load
from platform_plugins.core.training import Problem
from platform_plugins.core.tuning.statistics import enriched
from platform_plugins.sklearn import AdaBoostAutoClassifier


def shops(seed, rows, effect):
    """1,000 shops, each with odds of its own. Also gives the true probabilities."""
    rng = np.random.default_rng(seed)
    X = np.c_[rng.normal(size=rows), rng.integers(1000, size=rows)]
    odds = effect * np.random.default_rng(9).normal(size=1000)[X[:, 1].astype(int)]
    X[X[:, 1] == 0, 1] = np.nan
    return X, (rng.random(rows) < expit(odds + X[:, 0])).astype(int), expit(odds + X[:, 0])


@pytest.mark.parametrize(("effect", "excess"), [(2, 0.11), (0, 0.01)])
def test_many_categories_are_learned_and_useless_ones_do_no_harm(effect, excess, tmp_path):
    model = AdaBoostAutoClassifier(categorical_features=[1]).fit(*shops(0, 6000, effect)[:2])
    X, y, truth = shops(1, 6000, effect)
    probabilities = model.predict_proba(X)
    assert log_loss(y, probabilities) < log_loss(y, truth) + excess
    assert -0.02 < model.best_score_ - log_loss(y, probabilities) < 0.05  # it errs towards caution
    assert len(model.feature_importances_) == 2

    X[0, 1] = 5000  # a new shop
    model.save(tmp_path / "model")
    assert np.array_equal(load(tmp_path / "model").predict_proba(X), model.predict_proba(X))
    logits = model.shap_values(X[:20]).sum(axis=1)
    np.testing.assert_allclose(softmax(logits, axis=1), model.predict_proba(X[:20]), atol=1e-9)


def test_a_rows_statistic_owes_nothing_to_the_labels_of_its_group():
    rng = np.random.default_rng(0)
    X, y = rng.integers(30, size=(1, 600)), rng.integers(2, size=600).astype(np.int32)
    X[0, :2], X[0, 2:4], y[:4] = 0, 1, [1, 1, 0, 0]
    groups = np.arange(600, dtype=np.int32) // 2
    swapped = np.r_[y[2:4], y[:2], y[4:]]  # which leaves the classes' shares as they are
    (before, tables), (after, _) = (
        enriched(Problem(X, [True], labels, 2), [0], groups, 0) for labels in (y, swapped)
    )
    np.testing.assert_allclose(before.X[:, :4], after.X[:, :4])
    assert not np.allclose(before.X, after.X)

    label = np.bincount(y).argmax()
    sizes, hits = np.bincount(X[0]) / 2, np.bincount(X[0], y == label) / 2
    np.testing.assert_allclose(tables[0].values, sizes)
    np.testing.assert_allclose(tables[1].values, (hits + 5 * np.mean(y == label)) / (sizes + 5))
