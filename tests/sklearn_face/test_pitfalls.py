"""Small inputs that other AdaBoost libraries get wrong."""

import itertools
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from platform_plugins import InputError
from platform_plugins.sklearn import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)

WINE = load_wine(return_X_y=True)
XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
exact_models = pytest.mark.parametrize("kind", [AdaBoostClassifier, DecisionTreeClassifier])
all_models = pytest.mark.parametrize(
    "kind", [AdaBoostClassifier, AdaBoostAutoClassifier, DecisionTreeClassifier]
)


def test_a_perfect_round_is_never_outvoted_and_is_the_last():
    X, y = [[2, 1], [2, 0], [0, 1], [2, 2], [0, 2], [1, 2]], [0, 1, 0, 0, 1, 1]
    model = AdaBoostClassifier(base_max_depth=2).fit(X, y)
    assert model.score(X, y) == 1
    assert len(model.estimator_weights_) == len(model.estimator_errors_) == 2
    assert "perfect" in model.stop_reason_


def test_a_tiny_weight_is_not_floored():
    model = AdaBoostClassifier().fit([[0], [0], [1]], [0, 1, 1], [1, 1e-30, 1])
    assert_allclose(model.estimator_errors_[0], 5e-31)
    assert model.estimator_weights_[0] == pytest.approx(69.77, abs=0.01)


@exact_models
@pytest.mark.parametrize("class_weight", [None, "balanced", {0: 1e300, 1: 1e300, 2: 1e299}])
@pytest.mark.parametrize("weight", [1e308, 1e-320])
def test_the_scale_of_weights_is_irrelevant(kind, weight, class_weight):
    X, y = WINE
    scaled = kind(class_weight=class_weight).fit(X, y, np.full(len(y), weight))
    plain = kind(class_weight=class_weight).fit(X, y)
    assert_allclose(scaled.predict_proba(X), plain.predict_proba(X))


def test_weights_equal_repeated_rows_in_any_order():
    X, y = np.array([[0, 2], [2, 0], [1, 1], [1, 0], [1, 0]]), np.array([0, 1, 1, 0, 1])
    weights = np.array([1, 2, 2, 3, 2])
    model, grid = AdaBoostClassifier(n_estimators=1), list(itertools.product(range(3), repeat=2))
    expected = model.fit(X.repeat(weights, 0), y.repeat(weights)).predict(grid)
    for order in map(list, itertools.permutations(range(5))):
        assert_array_equal(model.fit(X[order], y[order], weights[order]).predict(grid), expected)


@all_models
def test_a_weightless_row_changes_nothing_even_with_a_class_of_its_own(kind):
    X, y = WINE
    more = kind().fit(np.vstack([X, X.mean(0)]), [*y, 3], [1] * len(y) + [0])
    assert more.graph() == kind().fit(X, y).graph()
    assert not more.predict_proba(X)[:, 3].any()


@all_models
def test_a_declared_class_that_never_occurs_changes_nothing(kind):
    X, y = WINE
    assert kind().fit(X, pd.Categorical(y, range(9))).graph() == kind().fit(X, y).graph()


@all_models
def test_a_rare_class_is_not_hidden_in_a_bin(kind):
    X, y = np.arange(10_000)[:, None], np.arange(10_000) >= 9_985
    assert kind().fit(X, y).predict(X[y]).all()


def test_stumps_on_xor_warn_and_depth_two_solves_it():
    with pytest.warns(ConvergenceWarning, match="deepen the trees"):
        assert (AdaBoostClassifier().fit(*XOR).predict_proba(XOR[0]) == 0.5).all()
    for model in AdaBoostClassifier(base_max_depth=2), DecisionTreeClassifier(2):
        assert model.fit(*XOR).score(*XOR) == 1


@pytest.mark.parametrize("classes", range(2, 13))
def test_constant_features_stop_at_chance_with_no_importance(classes):
    X, y = np.ones((3 * classes, 2)), np.arange(3 * classes) % classes
    with pytest.warns(ConvergenceWarning):
        model = AdaBoostClassifier().fit(X, y)
    assert model.estimator_weights_.tolist() == [0]
    assert model.feature_importances_.tolist() == [0, 0]
    assert roc_auc_score(y == 0, model.predict_proba(X)[:, 0]) == 0.5


@all_models
@pytest.mark.parametrize("X", [[[1]], [[1], [2], [3]]])
def test_one_class_or_one_row_works_everywhere(kind, X):
    model = kind().fit(X, ["only"] * len(X))
    assert model.predict_proba([[9]]).tolist() == [[1]]
    assert model.predict([[9]]).tolist() == ["only"]
    assert np.isfinite(model.decision_function(X)).all()
    assert model.feature_importances_.tolist() == [0]
    assert "only" in "".join(model.graph())


@exact_models
@pytest.mark.parametrize("chosen", [None, "all"])
@pytest.mark.parametrize("column", [[0, 1, np.nan, np.nan], [2**24] * 2 + [2**24 + 1] * 2])
def test_missing_and_close_values_can_be_split_off(kind, chosen, column):
    X, y = np.array([column]).T, [0, 0, 1, 1]
    assert kind(categorical_features=chosen).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("values", [[0, 1, 2], [-5, 0.5, 1e9], ["a", "b", "c"]])
def test_one_stump_finds_a_category_under_any_coding(values):
    for coding in itertools.permutations(values):
        X = [[value] for value in coding]
        model = AdaBoostClassifier(n_estimators=1, categorical_features="all").fit(X, [0, 1, 0])
        assert_array_equal(model.predict(X), [0, 1, 0])


@pytest.mark.parametrize("rate", [3, 10, 50])
def test_a_divergent_learning_rate_is_refused(rate):
    with pytest.raises(InputError, match=r"above 0 and below 2.*diverge"):
        AdaBoostClassifier(learning_rate=rate).fit(*WINE)


@pytest.mark.parametrize("rounds", [2.9, True])
def test_rounds_must_be_a_whole_number(rounds):
    with pytest.raises(InputError, match="n_estimators"):
        AdaBoostClassifier(n_estimators=rounds).fit(*WINE)


def test_a_long_run_stays_finite():
    model = AdaBoostClassifier(n_estimators=3000, base_max_depth=3).fit(*WINE)
    assert np.isfinite(model.estimator_weights_).all()
    assert_allclose(model.predict_proba(WINE[0]).sum(axis=1), 1)


def test_many_classes_can_be_certain():
    X, y = np.arange(26)[:, None], np.arange(26)
    assert AdaBoostClassifier(base_max_depth=26).fit(X, y).predict_proba(X).max(1).min() > 0.99


@exact_models
@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_names_are_drawn_as_typed(kind):
    text = 'a"\\n<b>'
    model = kind().fit(pd.DataFrame({text: [text, "z"]}), pd.Series([text, "z"], name="kind"))
    source = "\n".join(model.graph(text))
    svg = subprocess.run(["dot", "-Tsvg"], input=source, text=True, capture_output=True, check=True)
    drawn = [line.strip() for line in ElementTree.fromstring(svg.stdout).itertext()]
    assert text in drawn
    assert any(line.startswith(f"{text} = {text}?") for line in drawn)
    assert any(f"kind = {text}" in line for line in drawn)
