import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from platform_plugins.core.native import Control
from platform_plugins.core.tuning.calibration import Calibration, calibrate, logarithms
from tests.tuning.samples import blobs, fit, noisy_threshold


@pytest.mark.parametrize("start", [0, 1e4])
@pytest.mark.parametrize(("classes", "truth"), [(2, 0.5), (2, -3), (3, 6), (12, 200)])
def test_the_fit_equals_a_plain_minimisation(classes, truth, start):
    rng = np.random.default_rng(classes)
    votes, weights = rng.dirichlet(np.full(classes, 3), 900), rng.random(900)
    logits = truth * votes + rng.normal(size=classes) + rng.gumbel(size=votes.shape)
    y, doubt = (
        logits.argmax(axis=1).astype(np.int32),
        0.5 / (weights.sum() + 1) * classes / (classes - 1),
    )
    labels = np.eye(classes)[y]

    def loss(sharpness, bias, targets):
        return -weights @ (targets * log_softmax(sharpness * votes + bias, axis=1)).sum(axis=1)

    def cost(point):
        targets = labels * (1 - doubt) + doubt / classes
        return loss(point[0], point[1:], targets) + point[1:] @ point[1:] / 2

    best = minimize(cost, np.zeros(1 + classes), bounds=[(0, None)] + [(None, None)] * classes)
    found = calibrate(votes, y, weights, Control(1), Calibration(start, np.zeros(classes), 0))
    assert cost(np.append(found.sharpness, found.bias)) == pytest.approx(best.fun, rel=1e-3)
    assert found.sharpness == pytest.approx(best.x[0], rel=0.05, abs=1e-9)
    assert found.loss == pytest.approx(loss(found.sharpness, found.bias, labels) / weights.sum())


def test_our_logarithm_is_within_one_unit_in_the_last_place():
    values = np.exp(np.random.default_rng(0).uniform(-740, 700, 5000) / np.arange(1, 5001) ** 0.8)
    np.testing.assert_array_max_ulp(logarithms(values), np.log(values), 1)


def test_probabilities_are_a_softmax_of_the_votes():
    X, y = blobs(0, 200)
    model = fit(X, y)
    forest = model.getModel()
    expected = softmax(forest.votes(X) + forest.bias, axis=1)
    np.testing.assert_allclose(model.predict_proba(X), expected, rtol=1e-6)


def test_a_rare_class_is_predicted_at_its_own_rate():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6, 24_000))
    y = (rng.random(24_000) < expit(X[0] + X[1] * X[2] - 3.5)).astype(int)
    predicted = fit(X[:, :4000], y[:4000]).predict_proba(X[:, 4000:])[:, 1]
    assert predicted.mean() == pytest.approx(y[:4000].mean(), rel=0.15)


def test_confidence_matches_accuracy_on_new_rows():
    X, y = noisy_threshold(1, 5000)
    model = fit(*noisy_threshold(0, 1500))
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.03)


@pytest.mark.parametrize("rows", [4, 12, 40, 400])
def test_separable_rows_earn_confidence_by_their_number(rows):
    X, y = blobs(0, rows, classes=2, spread=0.05)
    doubt = 1 - fit(X, y, max_bins=None).predict_proba(X)[np.arange(rows), y]
    assert doubt.min() > 0.2 / rows
    assert np.median(doubt) < 1 / rows


def test_pure_noise_gets_no_confidence():
    model = fit(*noisy_threshold(0, 600, noise=0.5))
    assert model.predict_proba(noisy_threshold(1, 500)[0]).max(axis=1).mean() < 0.58


@pytest.mark.parametrize("noise", [0, 0.25, 0.5])
def test_predictions_and_stages_agree_with_the_probabilities(noise):
    model = fit(*noisy_threshold(0, 150, noise), max_estimators=40)
    X = noisy_threshold(1, 300)[0]
    probabilities, stages = model.predict_proba(X), list(model.staged_predict_proba(X))
    np.testing.assert_array_equal(model.predict(X), probabilities.argmax(axis=1))
    np.testing.assert_array_equal(stages[-1], probabilities)
    np.testing.assert_array_equal(list(model.staged_predict(X)), np.argmax(stages, axis=2))
    assert len(stages) == len(model.models)
