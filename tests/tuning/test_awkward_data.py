import numpy as np
import pytest

from platform_plugins import Status
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Encoded
from platform_plugins.core.tuning import train_auto
from tests.core.problems import random_problem
from tests.tuning.samples import blobs, fit


@pytest.mark.parametrize("rows", [1, 2, 50])
def test_one_class_is_certain(rows):
    X = np.arange(rows)[None]
    assert fit(X, [1] * rows, classes=3).predict_proba(X).tolist() == [[0, 1, 0]] * rows


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0]),
        ([[0, 0, 1, 1] * 3, [0, 1, 0, 1] * 3], [0, 1, 1, 0] * 3),
        ([[0, 1, np.nan, np.nan]], [0, 0, 1, 1]),
        ([[0, 1, 2]], [0, 1, 0]),
        ([list(range(26))], list(range(26))),
        ([list(range(26)) * 2], list(range(26)) * 2),
    ],
)
def test_tiny_data_is_learned(X, y):
    assert fit(X, y).score(X, y) == 1


def test_many_clean_classes_get_high_probabilities():
    y = np.arange(260) % 26
    assert fit(y[None], y).predict_proba(y[None])[np.arange(260), y].min() > 0.95


@pytest.mark.parametrize("copies", [1, 20])
def test_nothing_to_learn_is_a_warning(copies):
    X, y = np.zeros((2, 3 * copies)), [0, 1, 2] * copies
    model = fit(X, y)
    assert model.getStatus() == Status.WARNING
    assert model.getNotes()[-1].startswith(("No tree is better", "No run did better"))
    np.testing.assert_allclose(model.predict_proba(X), 1 / 3)


def test_a_rare_class_is_recalled():
    X = np.arange(10_000)[None]
    y = (X[0] >= 9_985).astype(int)
    assert fit(X, y).predict(X)[y == 1].all()


def test_a_class_of_one_row_keeps_some_probability():
    X, y = blobs(0, 60, classes=2)
    y[0] = 2
    assert fit(X, y).predict_proba(X)[:, 2].all()


def test_an_absent_class_gets_zero_and_changes_nothing():
    X, y = blobs(0, 120)
    probabilities = fit(X, y + 1, classes=4).predict_proba(X)
    assert not probabilities[:, 0].any()
    np.testing.assert_allclose(probabilities[:, 1:], fit(X, y).predict_proba(X), rtol=1e-12)


def test_rows_of_no_weight_change_nothing():
    X, y = blobs(0, 200, classes=4)
    kept = (np.arange(200) % 7 > 0) & (y < 3)
    expected = fit(X[:, kept], y[kept], classes=4).predict_proba(X)
    np.testing.assert_allclose(fit(X, y, weights=kept).predict_proba(X), expected, rtol=1e-9)


@pytest.mark.parametrize("weight", [1e-320, 1e308])
def test_the_scale_of_the_weights_is_irrelevant(weight):
    X, y = blobs(0, 120)
    scaled = fit(X, y, weights=np.full(120, weight))
    np.testing.assert_allclose(scaled.predict_proba(X), fit(X, y).predict_proba(X), rtol=1e-6)


def test_weights_reach_the_calibration():
    X, y = np.zeros((1, 400)), np.arange(400) % 2
    probabilities = fit(X, y, weights=1 + 3 * y).predict_proba(X)
    assert probabilities[0, 1] == pytest.approx(0.8, abs=0.03)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(60))
def test_any_problem_gets_sound_probabilities(seed):
    problem = random_problem(seed, 1 + seed, 4)
    settings = Settings(n_estimators=40, max_bins=255)
    forest = train_auto(Encoded(problem, settings), settings)
    probabilities = forest.probabilities(problem.X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(forest.classes(problem.X), probabilities.argmax(axis=1))
