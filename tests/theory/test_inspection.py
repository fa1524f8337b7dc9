"""Margins, row weights, staged predictions and importances, against their definitions."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.ensemble import AdaBoostClassifier

from platform_plugins import AdaBoost, AdaBoostAuto, InputError, theory
from tests.theory.runs import fitted, random_run, real


@pytest.mark.parametrize("seed", range(40))
def test_margins_and_row_weights_at_every_round(seed):
    run = random_run(seed)
    data, (own, rival) = (run.model, run.X, run.y), run.own_and_rival_votes()
    totals = np.cumsum(run.model.getEstimatorWeights())
    with np.errstate(divide="ignore"):
        weights = softmax(np.log(run.shares()) - own, axis=1)
    for index, total in enumerate(totals):
        margins, rounds = own[index] - rival[index], index + 1
        np.testing.assert_allclose(theory.margins(*data, rounds=rounds), margins)
        shares = theory.margins(*data, rounds=rounds, normalized=True)
        np.testing.assert_allclose(shares, margins / (total or 1))
        found = theory.row_weights(*data, run.weights, rounds=rounds)
        np.testing.assert_allclose(found, weights[index], rtol=1e-9, atol=1e-290)
    np.testing.assert_array_equal(theory.row_weights(*data, run.weights), found)
    np.testing.assert_array_equal(theory.margins(*data, normalized=True), shares)
    np.testing.assert_allclose(theory.row_weights(*data, run.weights, rounds=0), run.shares())
    assert not theory.margins(*data, rounds=0, normalized=True).any()


def test_mislabelled_rows_become_the_heaviest():
    X = np.random.default_rng(1).normal(size=(3, 400))
    y, flipped = (X[0] > 0).astype(int), np.flatnonzero(abs(X[0]) > 1)[:3]
    y[flipped] = 1 - y[flipped]
    weights = theory.row_weights(fitted(AdaBoost(10), X, y).model, X, y)
    assert set(weights.argsort()[-3:]) == set(flipped)


def test_the_sign_of_a_held_out_margin_tells_right_from_wrong():
    seen, every = real("digits", AdaBoost(), rows=600), real("digits", AdaBoost(1))
    margins = theory.margins(seen.model, every.X, every.y)
    np.testing.assert_array_equal(margins > 0, seen.model.predict(every.X) == every.y)


@pytest.mark.parametrize("inspect", [theory.margins, theory.row_weights])
@pytest.mark.parametrize("rounds", [-1, 6, 1.5, True])
def test_a_round_that_does_not_exist_is_refused(inspect, rounds):
    run = real("iris", AdaBoost(5))
    with pytest.raises(InputError, match=r"^rounds"):
        inspect(run.model, run.X, run.y, rounds=rounds)


def test_each_stage_is_the_model_of_that_many_rounds():
    run = real("wine", AdaBoost(12, 2))
    model, X, y = run.model, run.X, run.y
    stages = model.staged_predict_proba(X), model.staged_predict(X), model.staged_score(X, y)
    for rounds, probabilities, classes, score in zip(range(1, 13), *stages, strict=True):
        shorter = real("wine", AdaBoost(rounds, 2)).model
        np.testing.assert_array_equal(probabilities, shorter.predict_proba(X))
        np.testing.assert_array_equal(classes, shorter.predict(X))
        assert score == shorter.score(X, y)


def test_staged_classes_are_the_first_maxima_of_the_staged_probabilities():
    for seed in range(200):
        run, rng = random_run(seed), np.random.default_rng(seed)
        X = rng.permuted(run.X, axis=1)
        expected = np.argmax(list(run.model.staged_predict_proba(X)), axis=2)
        np.testing.assert_array_equal(list(run.model.staged_predict(X)), expected)


def test_importances_equal_scikit_learns():
    X = np.random.default_rng(2).normal(size=(5, 300)).astype(np.float32)
    y = (X[0] + X[1] / 2 > 0).astype(int) + (X[2] > 1)
    ours = fitted(AdaBoost(30, max_bins=None), X, y).model.getFeatureImportances()
    theirs = AdaBoostClassifier(n_estimators=30, random_state=0).fit(X.T, y)
    np.testing.assert_allclose(ours, theirs.feature_importances_, atol=1e-9)


def test_tensors_are_read_like_arrays():
    torch = pytest.importorskip("torch")
    run = real("iris", AdaBoost(10))
    X, y = torch.tensor(run.X), torch.tensor(run.y)
    trace = theory.trace(run.model, X, y, torch.ones(150))
    np.testing.assert_array_equal(trace.margin_bound, run.trace().margin_bound)
    assert all(isinstance(stage, torch.Tensor) for stage in run.model.staged_predict(X))


@pytest.mark.parametrize("name", ["iris", "breast_cancer"])
def test_a_blend_has_margins_but_no_rounds_to_replay(name):
    run = real(name, AdaBoostAuto(60), rows=150, weights=np.arange(150) % 4)
    logits = np.log(run.model.predict_proba(run.X))
    is_own = np.arange(logits.shape[1]) == run.y[:, None]
    expected = logits[is_own] - np.where(is_own, -np.inf, logits).max(axis=1)
    np.testing.assert_allclose(theory.margins(run.model, run.X, run.y), expected, atol=1e-9)
    for replay in theory.trace, theory.row_weights:
        with pytest.raises(InputError, match="no rounds to replay"):
            replay(run.model, run.X, run.y, run.weights)
