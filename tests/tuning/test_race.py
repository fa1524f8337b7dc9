"""Each candidate wins somewhere, and the race that picks them is sound."""

import threading

import numpy as np
import pytest

from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Booster, Encoded, Problem
from platform_plugins.core.tuning import blending, race
from platform_plugins.core.tuning.candidates import CANDIDATES
from platform_plugins.core.tuning.crew import Crew
from tests.tuning.samples import blobs, fit, log_loss, noisy_threshold


def parity(bits, features, noise):
    def table(rng, rows):
        X = rng.integers(2, size=(features, rows))
        return X, X[:bits].sum(axis=0) % 2 ^ (rng.random(rows) < noise)

    return table


def clusters(classes, each, noise=0):
    centres = np.random.default_rng(5).normal(size=(8, classes * each))

    def table(rng, rows):
        cluster = rng.integers(classes * each, size=rows)
        X = centres[:, cluster] + 0.3 * rng.normal(size=(8, rows))
        return X, np.where(
            rng.random(rows) < noise, rng.integers(classes, size=rows), cluster % classes
        )

    return table


def narrow_band(rng, rows):
    X = rng.random((4, rows))
    return X, ((abs(X[0] - 0.3) < 0.02) | (X[1] > 0.5)).astype(int)


# By loss and depth: a table on which that candidate leads, its rows, and the loss to beat.
HOME_GROUNDS = {
    (False, 12): (parity(9, 9, 0), 3000, 0.1),
    (False, 8): (clusters(20, 3), 400, 0.13),
    (True, 7): (clusters(24, 1, noise=0.2), 1000, 1.25),
    (True, 4): (narrow_band, 1000, 0.015),
    (True, 3): (parity(2, 100, 0.05), 500, 0.23),
}


@pytest.fixture
def standings(monkeypatch):
    """Each entrant of the last fit, with its say."""
    seen = {}

    def recorded(*arguments):
        seen.clear()
        seen.update(race.race(*arguments))
        return list(seen.items())

    monkeypatch.setattr(blending, "race", recorded)
    return seen


def test_every_candidate_has_a_table():
    assert [(c.logistic, c.depth) for c in CANDIDATES] == list(HOME_GROUNDS)


@pytest.mark.parametrize("candidate", HOME_GROUNDS, ids=str)
def test_each_candidate_leads_on_its_own_kind_of_table(candidate, standings):
    table, rows, bound = HOME_GROUNDS[candidate]
    model = fit(*table(np.random.default_rng(0), rows))
    leader = max(standings, key=standings.get)
    assert (leader.logistic, leader.settings.max_depth) == candidate
    assert log_loss(model, *table(np.random.default_rng(1), 3000)) < bound


def test_close_runs_are_blended_and_poor_ones_are_stopped(standings):
    fit(*blobs(0, 300))
    assert sum(say > 0 for say in standings.values()) > 2
    assert sum(standings.values()) == pytest.approx(1)
    fit(*narrow_band(np.random.default_rng(0), 1000))
    losers = [entrant for entrant, say in standings.items() if not say]
    assert any(len(entrant.losses) < len(entrant.stages) for entrant in losers)


@pytest.mark.parametrize("rows", [300, 8000], ids=["every fold scouts", "two folds scout"])
def test_the_model_is_the_runs_that_were_validated(rows, standings):
    X, y = noisy_threshold(0, rows)
    blend = fit(X, y).getModel()
    finalists = {entrant: say for entrant, say in standings.items() if say}

    def logits_of_fold(fold):
        return sum(
            say * entrant.best.calibration.sharpness * added.votes(X)
            for entrant, say in finalists.items()
            for rounds, added in entrant.runs[fold].stages.items()
            if rounds <= entrant.best.rounds
        )

    logits = np.array([logits_of_fold(fold) for fold in range(5)])
    sharpness = blend.votes(X).sum() / logits.mean(axis=0).sum()
    np.testing.assert_allclose(blend.votes(X), sharpness * logits.mean(axis=0), rtol=1e-9)

    held_out = np.empty((rows, 2))
    for fold, run in enumerate(next(iter(finalists)).runs):
        assert not run.fold.included[run.fold.scored].any()
        held_out[run.fold.scored] = sharpness * logits[fold, run.fold.scored] + blend.bias
    losses = np.logaddexp(*held_out.T) - held_out[np.arange(rows), y]
    assert blend.validation.log_loss == pytest.approx(losses.mean())
    assert blend.validation.accuracy == pytest.approx(np.mean(held_out.argmax(axis=1) == y))
    assert blend.validation.guessing_accuracy == pytest.approx(np.bincount(y).max() / rows)
    assert blend.validation.guessing_log_loss == pytest.approx(np.log(2), abs=0.01)


def test_no_run_passes_max_estimators(standings):
    fit(*narrow_band(np.random.default_rng(0), 300), max_estimators=20)
    assert max(entrant.best.rounds for entrant in standings) == 20


def test_an_error_in_one_thread_stops_the_others_inside_the_core():
    X, y = noisy_threshold(0, 2000)
    settings = Settings(max_depth=3, max_bins=255, splitter="random")
    data = Encoded(Problem(X, [False] * 6, y.astype(np.int32), 2), settings)
    started, endings = threading.Event(), []

    def work(fails):
        if fails:
            started.wait()
            raise MemoryError
        started.set()
        try:
            Booster(data, settings, control=crew.control).boost(1_000_000)
        except KeyboardInterrupt:
            endings.append("stopped")

    with pytest.raises(MemoryError), Crew(2) as crew:
        crew.map(work, [True, False])
    assert endings == ["stopped"]


def test_threads_change_nothing_and_the_seed_does():
    X, y = blobs(0, 400)
    one, three, reseeded = (
        fit(X, y, **given).predict_proba(X)
        for given in ({"n_jobs": 1}, {"n_jobs": 3}, {"random_state": 1})
    )
    assert np.array_equal(one, three)
    assert not np.array_equal(one, reseeded)
