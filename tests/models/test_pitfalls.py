"""Kinds of input that other AdaBoost libraries get wrong."""

from itertools import permutations, product
from math import log

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine

from platform_plugins import AdaBoost, DecisionTree, InputError, Status
from tests.models.fitting import assert_same_model, both_kinds, both_models, fit, noisy_rows

XOR, XOR_LABELS = np.array([[0, 0, 1, 1], [0, 1, 0, 1]]), np.array([0, 1, 1, 0])


def test_a_perfect_second_tree_is_not_outvoted():
    X, y = [[2, 2, 0, 2, 0, 1], [1, 0, 1, 2, 2, 2]], [0, 1, 0, 0, 1, 1]
    model = fit(AdaBoost(base_max_depth=2), X, y)
    assert model.getTrainingErrors() == [pytest.approx(1 / 6), 0]
    assert model.score(X, y) == 1


@both_kinds
def test_accuracy_is_1_whenever_a_round_is_perfect(categorical):
    raised_votes = 0
    for seed in range(600):
        rng = np.random.default_rng(seed)
        X, y = rng.integers(3, size=(2, 7)), rng.integers(2 + seed % 2, size=7)
        model = fit(AdaBoost(20, 2), X, y, categorical, weights=rng.choice([1, 1e-6], 7))
        if model.getTrainingErrors()[-1] == 0:
            assert model.score(X, y) == 1
            raised_votes += model.getEstimatorWeights()[-1] > 11
    assert raised_votes > 3


@pytest.mark.parametrize("light", [1e-12, 1e-30, 1e-150, 1e-290])
def test_a_tiny_error_is_neither_floored_nor_capped(light):
    model = fit(AdaBoost(), [[0, 0, 1]], [0, 1, 1], weights=[1, light, 1])
    assert model.getTrainingErrors()[0] == pytest.approx(light / 2, rel=1e-11, abs=0)
    assert model.getEstimatorWeights()[0] == pytest.approx(log(2 / light))


@both_models
@pytest.mark.parametrize("scale", [1e308, 1e-320, 5e-324, 3])
def test_the_scale_of_the_weights_is_irrelevant(Model, scale):
    X, y = noisy_rows()
    assert_same_model(fit(Model(), X, y, weights=[scale] * len(y)), fit(Model(), X, y))


@both_kinds
def test_a_three_way_tie_is_broken_alike_in_every_row_order(categorical):
    X, y = np.array([[0, 2, 1, 1, 1], [2, 0, 1, 0, 0]]), np.array([0, 1, 1, 0, 1])
    weights = np.array([1, 2, 2, 3, 2])
    expected = fit(AdaBoost(1), X.repeat(weights, axis=1), y.repeat(weights), categorical)
    for order in map(list, permutations(range(5))):
        model = fit(AdaBoost(1), X[:, order], y[order], categorical, weights=weights[order])
        assert_same_model(model, expected)


@both_models
@both_kinds
@pytest.mark.parametrize("max_bins", [None, 3])
def test_weights_are_repeated_rows_in_any_order(Model, categorical, max_bins):
    for seed in range(40):
        X, y = noisy_rows(seed, rows=14)
        rng = np.random.default_rng(seed)
        weights = rng.integers(1, 4, 14)
        rows = rng.permutation(np.arange(14).repeat(weights))
        assert_same_model(
            fit(Model(max_bins=max_bins), X, y, categorical, weights=weights),
            fit(Model(max_bins=max_bins), X[:, rows], y[rows], categorical),
        )


@both_models
@pytest.mark.parametrize(
    ("value", "categorical"),
    [(7, True), (np.nan, True), (2.5, False), (-9, False), (np.nan, False)],
)
def test_rows_of_weight_0_change_nothing(Model, value, categorical):
    X, y = noisy_rows()
    padded = np.hstack([np.full((4, 3), value), X]), np.append([0, 1, 3], y)
    model = Model(max_bins=4)
    if Model is DecisionTree:
        model.setHyperparameters({"max_depth": 9, "min_samples_split": 9, "min_samples_leaf": 3})
    expected = fit(Model(**model.getHyperparameters()), X, y, categorical, classes=4)
    assert_same_model(fit(model, *padded, categorical, weights=[0] * 3 + [1] * len(y)), expected)


@both_models
@pytest.mark.parametrize("codes", [[0, 1], [1, 3], [2, 4]])
def test_a_class_that_never_occurs_only_adds_a_column_of_zeros(Model, codes):
    samples, y = load_breast_cancer(return_X_y=True)
    model, expected = (
        fit(Model(), samples.T, np.take(codes, y), classes=5),
        fit(Model(), samples.T, y),
    )
    probabilities = model.predict_proba(samples.T)
    assert np.array_equal(probabilities[:, codes], expected.predict_proba(samples.T))
    assert not np.delete(probabilities, codes, axis=1).any()
    assert np.array_equal(model.getModel().alphas, expected.getModel().alphas)


@both_models
@pytest.mark.parametrize("start", [9985, 0, 5000])
def test_binning_does_not_hide_a_rare_class(Model, start):
    X, y = np.arange(10_000)[None], np.zeros(10_000, int)
    y[start : start + 15] = 1
    assert fit(Model(), X, y).predict(X)[y == 1].all()


@both_kinds
@pytest.mark.parametrize("copies", [1, 3, 4, 7])
def test_xor_needs_depth_2_and_says_so(categorical, copies):
    X, y = np.tile(XOR, copies), np.tile(XOR_LABELS, copies)
    stumps = fit(AdaBoost(), X, y, categorical)
    assert (stumps.predict_proba(X) == 0.5).all()
    assert stumps.getStatus() == Status.WARNING
    assert "deepen the trees" in stumps.getNotes()[0]
    for model in (DecisionTree(2), AdaBoost(base_max_depth=2)):
        assert fit(model, X, y, categorical).score(X, y) == 1
        assert model.getStatus() == Status.NORMAL


@pytest.mark.parametrize("classes", range(2, 13))
def test_constant_features_and_balanced_classes_stop_at_chance(classes):
    for copies, weight in product([1, 3, 7, 100], [1, 0.1]):
        X, y = np.zeros((2, classes * copies)), np.arange(classes * copies) % classes
        model = fit(AdaBoost(), X, y, classes=classes + 1, weights=[weight] * len(y))
        assert (model.getEstimatorWeights(), model.getStatus()) == ([0], Status.WARNING)
        assert model.predict_proba(X)[0].tolist() == [1 / classes] * classes + [0]
        assert not model.predict(X).any()


@both_models
@both_kinds
@pytest.mark.parametrize(("rows", "label", "classes"), [(1, 0, 1), (1, 1, 3), (9, 0, 1), (9, 2, 3)])
def test_every_method_works_with_one_class_or_one_row(Model, categorical, rows, label, classes):
    X, y = noisy_rows(rows=rows)[0], [label] * rows
    model = fit(Model(), X, y, categorical, classes)
    assert (model.predict_proba(X) == np.eye(classes)[label]).all()
    assert model.predict(X).tolist() == y
    assert model.score(X, y) == 1
    assert model.getFeatureImportances().tolist() == [0] * 4
    assert (model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()) == (
        1,
        1,
        0,
    )
    assert f"class = {label}" in model.show()[-1]
    assert f"class = {label}" in "".join(model.graph())
    assert model.getStatus() == Status.NORMAL


@both_models
@both_kinds
@pytest.mark.parametrize("y", [[0, 0, 1, 1], [0, 1, 1, 1], [1, 0, 1, 1]])
def test_missing_values_go_to_either_side_or_stand_alone(Model, categorical, y):
    X = [[0, 1, np.nan, np.nan]]
    model = fit(Model(1), X, y, categorical)  # one stump, for both
    assert model.score(X, y) == 1


@pytest.mark.parametrize(("weights", "heavier"), [([2, 1], 0), ([1, 2], 1)])
def test_an_unforeseen_missing_number_goes_to_the_heavier_side(weights, heavier):
    assert fit(DecisionTree(), [[0, 1]], [0, 1], weights=weights).predict([[np.nan]]) == heavier


@both_models
@pytest.mark.parametrize("codes", [[0, 1, 2], [-7, 300, 2**40]])
def test_the_coding_of_categories_is_irrelevant(Model, codes):
    for coding in permutations(codes):
        assert fit(Model(1), [coding], [0, 1, 0], categorical=True).score([coding], [0, 1, 0]) == 1


@both_models
@both_kinds
@pytest.mark.parametrize(
    ("low", "dtype"), [(2**24, "i4"), (2**24, "f8"), (2**32 - 2, "u4"), (2**53 - 2, "i8")]
)
def test_neighbouring_integers_stay_apart(Model, categorical, low, dtype):
    X = np.array([[low, low + 1]], dtype)
    assert fit(Model(), X, [0, 1], categorical).predict(X).tolist() == [0, 1]


@both_models
@pytest.mark.parametrize("low", [-np.inf, -5e-324, 0.0, 1.0, 1 + 2**-52, 1.7e308])
def test_neighbouring_floats_stay_apart(Model, low):
    X = [[low, np.nextafter(low, np.inf), np.inf]]
    assert fit(Model(), X, [0, 1, 1]).predict(X).tolist() == [0, 1, 1]


@pytest.mark.parametrize("rate", [0, -1, 2, 3, 10, 50, np.nan, np.inf, True, "1", None])
def test_a_diverging_learning_rate_is_refused_with_the_reason(rate):
    with pytest.raises(InputError, match=r"learning_rate must be above 0 and below 2.*diverge"):
        AdaBoost(learning_rate=rate)


@pytest.mark.parametrize("rate", [1, 1.99])
def test_long_runs_stay_finite(rate):
    samples, y = load_wine(return_X_y=True)
    y[:2] = 1  # or a tree would soon be perfect
    model = fit(AdaBoost(3000, 3 if rate == 1 else 1, learning_rate=rate), samples.T, y)
    assert len(model.getEstimatorWeights()) == 3000
    assert np.isfinite(model.getEstimatorWeights()).all()
    assert model.predict_proba(samples.T).sum(axis=1) == pytest.approx(1)
    # Lighter nodes would mean denormal weights, which are slow.
    assert model.getModel().nodes["weight"].min() > 1e-301


@both_kinds
def test_confidence_is_not_capped_by_the_number_of_classes(categorical):
    y = np.arange(260) % 26
    model = fit(AdaBoost(base_max_depth=25), [y], y, categorical)
    assert model.predict_proba([y])[np.arange(260), y].min() > 0.99


@pytest.mark.parametrize(
    ("X", "y", "reason"),
    [([[0, 0, 1]], [0, 0, 1], "perfect"), ([[0, 0, 0]], [0, 0, 1], "no better than chance")],
)
def test_an_early_stop_has_one_entry_a_tree_and_a_reason(X, y, reason):
    model = fit(AdaBoost(), X, y)
    assert len(model.models) == len(model.getEstimatorWeights()) == 1
    assert len(model.getTrainingErrors()) == len(list(model.staged_predict(X))) == 1
    assert [reason in note for note in model.getNotes()] == [True]
    assert model.getStatus() == Status.NORMAL


@both_models
@pytest.mark.parametrize("X", [[[5] * 4] * 2, [[np.nan] * 4] * 2, [[0, 0, 1, 1], [0, 0, 0, 0]]])
def test_importances_are_zero_when_no_split_gains(Model, X):
    assert fit(Model(), X, [0, 1, 0, 1]).getFeatureImportances().tolist() == [0, 0]
