import numpy as np
import pytest

from platform_plugins import AdaBoostAuto, InputError, theory
from platform_plugins.core import tuning
from platform_plugins.core.calibration import calibrate
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Booster, Encoded, Problem
from tests.core.problems import random_problem
from tests.tuning.samples import blobs, checkerboard, fit, noisy_threshold


def numeric(X, y):
    return Encoded(
        Problem(X, [False] * len(X), y.astype(np.int32), y.max() + 1), Settings(max_bins=255)
    )


def test_noise_gets_shallow_trees_and_nearly_the_best_accuracy():
    model = fit(*noisy_threshold(0, 800))
    assert model.getModel().max_depth <= 2
    assert model.score(*noisy_threshold(1, 4000)) > 0.73


def test_interactions_get_deep_trees():
    model = fit(*checkerboard(0, 800))
    assert model.getModel().max_depth >= 3
    assert model.score(*checkerboard(1, 4000)) > 0.93


def test_hopeless_candidates_are_abandoned(monkeypatch):
    reached, trials = {}, tuning.Folds.trials

    def recorded(self, candidate, stages):
        for trial in trials(self, candidate, stages):
            reached[candidate.max_depth] = trial.rounds
            yield trial

    monkeypatch.setattr(tuning.Folds, "trials", recorded)
    fit(*checkerboard(0, 800))
    assert reached[1] == 32


@pytest.mark.parametrize("candidate", tuning.CANDIDATES)
def test_staged_trials_equal_separate_runs(candidate):
    X, y = blobs(0, 150)
    data, weights = numeric(X, y), np.ones(150)
    validation = tuning.Folds(data, Settings(), weights)
    held_out = np.concatenate(validation.folds)
    for trial in validation.trials(candidate, [3, 8, 20]):
        shares = []
        for fold in validation.folds:
            booster = Booster(data, candidate.settings(Settings()), ~np.isin(np.arange(150), fold))
            shares.append(booster.boost(trial.rounds).probabilities(X[:, fold]))
        expected = calibrate(np.vstack(shares).T, y[held_out], weights[held_out], 150)
        assert (trial.loss, trial.sharpness) == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "folds"), [(90, 10), (30_000, 3), (300_000, 1)])
def test_folds_are_stratified_and_fewer_on_more_rows(rows, folds):
    X, y = blobs(0, rows)
    validation = tuning.Folds(numeric(X, y), Settings(), np.ones(rows))
    assert len(validation.folds) == folds
    for fold in validation.folds:
        assert np.ptp(np.bincount(y[fold])) <= 1
        assert len(fold) == min(rows // 5, 20_000)


def test_the_model_is_one_run_with_the_settings_that_it_reports():
    X, y = blobs(0, 300)
    model = fit(X, y)
    chosen = model.getModel()
    again = Booster(numeric(X, y), chosen.leader).boost(len(model.models))
    assert model.getEstimatorWeights() == again.alphas.tolist()
    assert theory.trace(model, X, y).ensemble_error[-1] == pytest.approx(1 - model.score(X, y))
    assert f"depth {chosen.max_depth}, rounds {len(model.models)}," in model.getNotes()[0]
    assert model.models[0].getMaxDepth() == chosen.max_depth


def test_a_refit_that_is_perfect_at_once_gives_way_to_the_next_best(monkeypatch):
    deep, shallow = tuning.Candidate(50, 1.0, 64), tuning.Candidate(2, 1.0, 64)
    trials = [tuning.Trial(deep, 32, 0.1, 5.0, 32), tuning.Trial(shallow, 32, 0.2, 5.0, 32)]
    monkeypatch.setattr(tuning, "_search", lambda *_: trials)
    assert fit(*blobs(0, 200)).getModel().max_depth == 2


@pytest.mark.parametrize("seed", range(3))
def test_threads_change_no_bit(seed):
    problem = random_problem(seed, 4000, 16)
    one, many = (
        tuning.train_auto(Encoded(problem, settings), settings)
        for settings in (Settings(n_estimators=12, max_bins=255, n_jobs=n) for n in (1, 3))
    )
    np.testing.assert_array_equal(one.probabilities(problem.X), many.probabilities(problem.X))


@pytest.mark.parametrize("most", [1, 5, 50])
def test_max_estimators_limits_the_rounds(most):
    assert len(fit(*checkerboard(0, 400), max_estimators=most).models) <= most


@pytest.mark.parametrize("value", [0, 2.5, True, "9", 10**7])
def test_a_bad_max_estimators_is_named(value):
    with pytest.raises(InputError, match="max_estimators"):
        AdaBoostAuto(value)
