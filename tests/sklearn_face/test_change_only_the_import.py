"""Code that was written for scikit-learn's AdaBoostClassifier."""

import pickle
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from platform_plugins import InputError, load, theory
from platform_plugins.sklearn import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)

X, CODES = load_wine(return_X_y=True)
Y = np.array(["barolo", "grignolino", "barbera"])[CODES]

SWAP_AND_RUN = """
import pytest, sklearn.ensemble, platform_plugins.sklearn
sklearn.ensemble.AdaBoostClassifier = platform_plugins.sklearn.AdaBoostClassifier
pytest.main(["--pyargs", "sklearn.ensemble.tests.test_weight_boosting", "-qrA", "--tb=no",
             "-pno:cacheprovider", "-k", "not regress and not diabetes"])
"""
# Each for a row of the table of differences in docs/scikit-learn.md.
DIFFERENT = {
    "test_classification_toy",
    "test_estimator",
    "test_sample_weights_infinite",
    "test_adaboost_decision_function",
}


class Outsider(DecisionTreeClassifier):
    """Our own tree, which as a subclass goes through the plain loop."""


def test_scikit_learns_own_tests_pass_but_for_the_listed_differences(tmp_path):
    command = [sys.executable, "-c", SWAP_AND_RUN]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert set(re.findall(r"(?m)^(?:FAILED|ERROR) .*?::(\w+)", report)) == DIFFERENT
    assert len(re.findall(r"(?m)^PASSED", report)) >= 20


@pytest.mark.parametrize(
    "kind", [tree.DecisionTreeClassifier, tree.ExtraTreeClassifier, DecisionTreeClassifier]
)
def test_a_gini_tree_is_grown_in_the_core_with_its_own_settings(kind, tmp_path):
    shape = {"min_samples_leaf": 4, "max_features": 0.5, "splitter": "random", "random_state": 3}
    model = AdaBoostClassifier(kind(max_depth=2, **shape), n_estimators=9).fit(X, Y)
    twin = AdaBoostClassifier(n_estimators=9, base_max_depth=2, **shape).fit(X, Y)
    model.save(tmp_path / "model")
    assert model.graph() == twin.graph()
    assert load(tmp_path / "model").get_params() == twin.get_params()
    votes = sum(
        alpha * (member.predict(X)[:, None] == model.classes_)
        for member, alpha in zip(model.estimators_, model.estimator_weights_, strict=True)
    )
    assert_allclose(votes / model.estimator_weights_.sum(), model.predict_proba(X))


@pytest.mark.parametrize(
    "learner",
    [
        tree.DecisionTreeClassifier(max_leaf_nodes=3),
        tree.DecisionTreeClassifier(max_depth=1, criterion="entropy"),
        tree.DecisionTreeClassifier(max_depth=2, min_samples_leaf=0.2),
        tree.DecisionTreeClassifier(max_depth=1, class_weight={"barolo": 3}),
        tree.DecisionTreeClassifier(max_depth=2, ccp_alpha=0.1),
        ensemble.RandomForestClassifier(2, max_depth=1),
        GaussianNB(var_smoothing=1e-3),
    ],
    ids=repr,
)
def test_anything_else_is_boosted_as_scikit_learn_does_it(learner):
    given = {"n_estimators": 6, "learning_rate": 0.7, "random_state": 5}
    weights = np.random.default_rng(0).integers(3, size=len(Y))
    ours = AdaBoostClassifier(learner, **given).fit(X, Y, weights)
    theirs = ensemble.AdaBoostClassifier(learner, **given).fit(X, Y, weights)
    assert {type(member) for member in ours.estimators_} == {type(learner)}
    assert_allclose(ours.estimator_weights_, theirs.estimator_weights_)
    assert_array_equal(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))
    assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(X), theirs.predict(X))
    if hasattr(theirs.estimators_[0], "feature_importances_"):
        assert_allclose(ours.feature_importances_, theirs.feature_importances_)
    error = theory.trace(ours, X, Y, weights).ensemble_error[-1]
    assert error == pytest.approx(1 - ours.score(X, Y, weights))


def test_another_estimator_gets_the_frame_itself():
    frame = pd.DataFrame({"colour": list("rgbrgb") * 5, "size": np.arange(30) % 4})
    y = (frame["colour"] == "g") ^ (frame["size"] == 0)
    plain = AdaBoostClassifier(Outsider(1), n_estimators=5).fit(frame, y)
    core = AdaBoostClassifier(n_estimators=5).fit(frame, y)
    assert_allclose(plain.predict_proba(frame), core.predict_proba(frame))
    with pytest.raises(ValueError, match="same order"):
        plain.predict(frame[["size", "colour"]])


def test_what_needs_the_cores_trees_says_so(tmp_path):
    model = AdaBoostClassifier(GaussianNB(), n_estimators=2).fit(X, Y)
    for use in model.graph, lambda: model.save(tmp_path / "model"):
        with pytest.raises(InputError, match="this one boosts GaussianNB"):
            use()


def test_a_learner_at_chance_warns():
    with pytest.warns(ConvergenceWarning, match="No model is better than chance") as found:
        model = AdaBoostClassifier(DummyClassifier()).fit([[0], [1]], ["a", "b"])
    assert (model.predict_proba([[0]]).tolist(), found[0].filename) == ([[0.5, 0.5]], __file__)


def test_a_grid_reaches_into_the_tree():
    model = AdaBoostClassifier(tree.DecisionTreeClassifier(), n_estimators=1)
    search = GridSearchCV(model, {"estimator__max_depth": [1, 3]}).fit(X, Y)
    assert search.best_params_ == {"estimator__max_depth": 3}
    assert search.best_estimator_.estimators_[0].max_depth == 3


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AdaBoostClassifier(50, 2), "first argument.*n_estimators=50"),
        (AdaBoostClassifier(GaussianNB), "must be a classifier"),
        (AdaBoostClassifier(KNeighborsClassifier()), "doesn't support sample_weight"),
        (AdaBoostClassifier(LinearRegression()), "none of the classes"),
        (AdaBoostClassifier(DecisionTreeClassifier(), base_max_depth=2), "base_max_depth would"),
        (AdaBoostClassifier(GaussianNB(), max_bins=9), "max_bins would have no effect"),
        (AdaBoostClassifier(GaussianNB(), categorical_features="all"), "categorical_features"),
    ],
)
def test_no_setting_is_ignored(model, message):
    with pytest.raises(InputError, match=message):
        model.fit(X, CODES)


def test_a_target_like_a_regressions_gets_scikit_learns_warning():
    with pytest.warns(UserWarning, match="could represent a regression"):
        DecisionTreeClassifier().fit(X, np.random.default_rng(0).integers(999, size=len(X)))


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_array, sparse.dok_array])
@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(base_max_depth=2),
        AdaBoostAutoClassifier(8),
        DecisionTreeClassifier(categorical_features=[0]),
    ],
    ids=repr,
)
def test_a_sparse_matrix_gives_the_dense_model(model, layout):
    dense = np.where(np.median(X, axis=0) < X, X.round(), 0)
    expected = model.fit(dense, Y).predict_proba(dense)
    assert_array_equal(model.predict_proba(layout(dense)), expected)
    assert_array_equal(model.fit(layout(dense), Y).predict_proba(dense), expected)


def test_a_pipeline_may_pass_on_one_hot_columns():
    pipeline = make_pipeline(OneHotEncoder(), AdaBoostClassifier(base_max_depth=2))
    assert pipeline.fit(X.round(), Y).score(X.round(), Y) > 0.95
