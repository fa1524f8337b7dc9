import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

from platform_plugins import AdaBoost, AdaBoostAuto, DecisionTree, InputError
from platform_plugins.sklearn import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)

ESTIMATORS = [AdaBoostClassifier(), AdaBoostAutoClassifier(), DecisionTreeClassifier()]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
WINE = load_wine(return_X_y=True)


@pytest.mark.filterwarnings("ignore")
@estimator_checks.parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_own_checks_pass(estimator, check):
    name = check.func.__name__
    if "sample_weight_equivalence" in name and isinstance(estimator, AdaBoostAutoClassifier):
        pytest.skip("repeated rows fall into other inner folds than weighted ones")
    check(estimator)


@each_estimator
def test_columns_are_checked_by_name(estimator):
    estimator_checks.check_dataframe_column_names_consistency("estimator", estimator)


@pytest.mark.parametrize(
    ("estimator", "twin"),
    list(zip(ESTIMATORS, [AdaBoost, AdaBoostAuto, DecisionTree], strict=True)),
)
def test_both_faces_have_the_same_defaults_and_give_the_same_bits(estimator, twin):
    X, y = WINE
    X = np.column_stack([X, X[:, 0].round()])
    features = [f"x{i}" for i in range(14)]
    states = {name: [] for name in features} | {"x13": list(range(16)), "class": [0, 1, 2]}
    weights = np.random.default_rng(0).random(len(y))
    other = twin().fit(X.T, y, features, "class", states, weights=weights)
    model = clone(estimator).set_params(categorical_features=[-1]).fit(X, y, weights)
    faces = model.get_params(), other.getHyperparameters()
    one_face = {"categorical_features", "cv", "estimator", "base_model", "base_hyperparameters"}
    assert {
        name
        for name, _ in set((faces[0] | {"categorical_features": 0}).items()) ^ set(faces[1].items())
    } <= one_face
    assert_array_equal(model.predict_proba(X), other.predict_proba(X.T))
    assert_array_equal(model.feature_importances_, other.getFeatureImportances())
    assert model.graph("Wine") == other.graph("Wine")


@each_estimator
@pytest.mark.parametrize("load", [load_wine, load_breast_cancer])
def test_decisions_agree_with_predictions_and_can_be_calibrated(estimator, load):
    X, y = load(return_X_y=True)
    model = clone(estimator).fit(X[::2], y[::2])
    scores = model.decision_function(X)
    assert_array_equal(scores > 0 if scores.ndim == 1 else scores.argmax(1), model.predict(X))
    calibrated = CalibratedClassifierCV(estimator, cv=3).fit(X[::2], y[::2])
    assert log_loss(y[1::2], calibrated.predict_proba(X[1::2])) < 0.5


def test_a_pipeline_can_be_searched():
    pipeline = make_pipeline(StandardScaler(), AdaBoostClassifier(base_max_depth=2))
    search = GridSearchCV(pipeline, {"adaboostclassifier__n_estimators": [1, 40]}).fit(*WINE)
    assert search.best_params_ == {"adaboostclassifier__n_estimators": 40}
    assert search.best_score_ > 0.9


def test_each_stage_is_the_model_with_that_many_rounds():
    X, y = WINE[0], np.array(["a", "b", "c"])[WINE[1]]
    model, shorter = (
        AdaBoostClassifier(n_estimators=9).fit(X, y),
        AdaBoostClassifier(n_estimators=4).fit(X, y),
    )
    for method in "predict", "predict_proba", "decision_function":
        stages = list(getattr(model, f"staged_{method}")(X))
        assert len(stages) == len(model.estimator_weights_) == len(model.estimator_errors_) == 9
        assert_array_equal(stages[3], getattr(shorter, method)(X))
    weights = np.arange(len(y))
    expected = np.average(shorter.predict(X) == y, weights=weights)
    assert list(model.staged_score(X, y, weights))[3] == shorter.score(X, y, weights) == expected


def test_the_self_tuning_model_reports_its_choice():
    model = AdaBoostAutoClassifier().fit(*WINE)
    assert 0 < model.best_score_ < 0.15
    again = AdaBoostClassifier(**model.best_params_).fit(*WINE)
    assert len(again.estimator_weights_) == model.best_params_["n_estimators"]
    assert again.score(*WINE) == 1


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5.0}, {0: 5, 1: 1, 2: 0, 7: 1}])
def test_class_weights_multiply_sample_weights(class_weight):
    X, y = WINE
    weights = np.random.default_rng(1).random(len(y))
    if class_weight == "balanced":
        factors = 1 / np.bincount(y, weights)
    else:
        factors = np.array([class_weight.get(label, 1) for label in range(3)])
    model = AdaBoostClassifier(class_weight=class_weight).fit(X, y, weights)
    twin = AdaBoostClassifier().fit(X, y, weights * factors[y])
    assert_allclose(model.predict_proba(X), twin.predict_proba(X))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"class_weight": {"zero": 2}}, "which y does not hold"),
        ({"class_weight": {0: -1}}, "class_weight of 0"),
        ({"class_weight": "even"}, "class_weight must be"),
        ({"categorical_features": "x1"}, "categorical_features must be"),
        ({"categorical_features": [13]}, "holds 13"),
        ({"categorical_features": [True]}, "1 booleans for 5 columns"),
        ({"max_bins": 1}, "max_bins"),
    ],
)
def test_a_failed_fit_names_its_cause_and_changes_nothing(parameters, message):
    X, y = WINE
    model = AdaBoostClassifier().fit(X, y).set_params(**parameters)
    before = pickle.dumps(model)
    with pytest.raises(InputError, match=message):
        model.fit(X[:100, :5], y[:100])
    assert pickle.dumps(model) == before


@each_estimator
def test_an_unfitted_model_says_so(estimator, tmp_path):
    assert not hasattr(estimator, "feature_importances_")
    for use in estimator.graph, lambda: estimator.save(tmp_path / "model"):
        with pytest.raises(NotFittedError):
            use()


def test_a_tree_without_a_depth_limit_fits_every_row():
    X, y = np.arange(300)[:, None], np.arange(300) % 2
    assert DecisionTreeClassifier(max_depth=None).fit(X, y).score(X, y) == 1
