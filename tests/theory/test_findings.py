"""What a trace says in words is true of its numbers, and no more than they give."""

import re

import numpy as np
import pytest

from platform_plugins import AdaBoost, theory
from tests.theory.runs import fitted, random_run, real


def promised_round(trace):
    found = re.search(r"(?:would be|of) zero from round ([\d,]+) ", str(trace))
    return found and int(found[1].replace(",", ""))


def test_the_words_fit_the_numbers_of_random_problems():
    kept_promises = 0
    for seed in range(300):
        run = random_run(seed)
        trace = run.trace()
        text = str(trace)
        if trace.classes == 1:
            assert "one class" in text
            continue
        assert ("so it is vacuous" in text) == (trace.bound[-1] > 1 - 1e-9)
        blames_the_rate = "keeps the product up" in text
        assert ("too weak" in text) + blames_the_rate == (trace.classes > 2 and trace.vacuous)
        assert blames_the_rate <= (run.model.learning_rate != 1)
        assert ("The training error is zero" in text) <= (trace.ensemble_error[-1] == 0)
        assert ("less than any one row" in text) <= (trace.ensemble_error[-1] == 0)
        assert (trace.stop_reason in text) == bool(run.model.getNotes())
        if promised := promised_round(trace):
            assert (trace.classes, run.model.learning_rate) == (2, 1)
            assert not trace.ensemble_error[promised - 1 :].any()
            kept_promises += promised <= len(trace.error)
    assert kept_promises


def test_the_promise_uses_the_least_edge_and_is_conditional():
    trace = real("breast_cancer", AdaBoost(20)).trace()
    assert promised_round(trace) == theory.rounds_for_zero_error(trace.edge.min(), 569)
    assert "If an edge of" in str(trace)
    assert promised_round(real("breast_cancer", AdaBoost(20, learning_rate=0.99)).trace()) is None


def test_the_promise_covers_the_lightest_row():
    weights = np.append(0.001, np.ones(568))
    trace = real("breast_cancer", AdaBoost(20), weights=weights).trace()
    assert promised_round(trace) == theory.rounds_for_zero_error(trace.edge.min(), 568_001)


@pytest.mark.parametrize(
    ("name", "model", "words"),
    [
        ("breast_cancer", AdaBoost(200), "edge over chance persisted"),
        ("digits", AdaBoost(50), "error below 1/10"),
        ("wine", AdaBoost(50, 2, learning_rate=1.99), "learning rate keeps the product up"),
        ("wine", AdaBoost(50, 3), "strong enough for a guarantee with 3 classes"),
        ("wine", AdaBoost(50, 9), "Stopped early at round 1"),
    ],
)
def test_real_runs_are_described(name, model, words):
    assert words in str(real(name, model).trace())


def test_rows_that_contradict_each_other_wear_the_edge_down():
    rng = np.random.default_rng(0)
    X, y = rng.integers(6, size=(4, 2000)), rng.integers(2, size=2000)
    assert "is fading" in str(fitted(AdaBoost(60), X, y).trace())
    assert "did not persist" in str(fitted(AdaBoost(10_000), X[:1], y).trace())
