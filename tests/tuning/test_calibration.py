import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax

from platform_plugins.core.calibration import calibrate
from tests.tuning.samples import blobs, fit, noisy_threshold


@pytest.mark.parametrize(("classes", "truth"), [(2, 0.5), (3, 6), (12, 200)])
def test_the_fit_equals_a_plain_minimisation(classes, truth):
    rng = np.random.default_rng(classes)
    shares, weights = rng.dirichlet(np.full(classes, 3), 900).T, rng.random(900)
    y = (truth * shares + rng.gumbel(size=shares.shape)).argmax(axis=0)
    targets = np.eye(classes)[:, y] * (1 - 1 / 902) + 1 / 902 / classes

    def loss(sharpness):
        losses = -(targets * log_softmax(sharpness * shares, axis=0)).sum(axis=0)
        return np.average(losses, weights=weights)

    best = minimize_scalar(loss, bounds=(0, 1000))
    found, sharpness = calibrate(shares, y, weights, evidence=900)
    assert sharpness == pytest.approx(best.x, rel=0.1)
    assert found == pytest.approx(loss(sharpness))


def test_probabilities_are_a_softmax_of_the_votes():
    X, y = blobs(0, 200)
    model = fit(X, y)
    forest = model.getModel()
    expected = softmax(forest.votes(X) / forest.temperature, axis=1)
    np.testing.assert_allclose(model.predict_proba(X), expected, rtol=1e-6)


def test_confidence_matches_accuracy_on_new_rows():
    X, y = noisy_threshold(1, 5000)
    model = fit(*noisy_threshold(0, 1500))
    assert model.predict_proba(X).max(axis=1).mean() == pytest.approx(model.score(X, y), abs=0.03)


@pytest.mark.parametrize("rows", [4, 12, 40, 400])
def test_separable_rows_earn_confidence_by_their_number(rows):
    X, y = blobs(0, rows, classes=2, spread=0.05)
    doubt = 1 - fit(X, y, max_bins=None).predict_proba(X)[np.arange(rows), y]
    assert doubt.min() > 0.2 / rows
    assert doubt.max() < 1 / rows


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
