"""The core shares its process: with other threads, with forked children and with Ctrl-C."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from platform_plugins import AdaBoost
from platform_plugins.core import native
from platform_plugins.core.settings import Settings
from platform_plugins.core.shapley import shap_values
from platform_plugins.core.training import Booster, Encoded
from platform_plugins.limits import MAX_ROUNDS
from tests.core.drawn import drawn_forest
from tests.core.problems import boosted, random_problem, same_bits, small_codes
from tests.models.fitting import fit, noisy_rows, run_script


def test_threads_share_one_new_model():
    X, y = noisy_rows(rows=20_000)
    expected = fit(AdaBoost(30, 3), X, y).predict_proba(X)
    model, barrier = fit(AdaBoost(30, 3, n_jobs=2), X, y), threading.Barrier(6)

    def predict(rows):
        barrier.wait()
        return all(
            np.array_equal(model.predict_proba(X[:, :rows]), expected[:rows]) for _ in range(9)
        )

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(predict, [1, 20, 600, 5000, 20_000, 20_000]))


def test_threads_share_one_encoding():
    problem = random_problem(0, 5000, 8)
    data, depths = Encoded(problem, Settings(n_jobs=2)), [1, 2, 3, 4] * 2
    with ThreadPoolExecutor(4) as pool:
        forests = list(pool.map(lambda d: Booster(data, Settings(max_depth=d)).boost(9), depths))
    for depth, forest in zip(depths, forests, strict=True):
        assert same_bits(forest, boosted(problem, None, 9, depth))


def test_a_forked_child_fits_with_threads_after_its_parent_has():
    assert run_script("""
        import os, signal
        from tests.core.problems import boosted, same_bits, small_codes

        problem = small_codes(0, 100_000, [4] * 20, 2)
        expected = boosted(problem, None, 5, 2, n_jobs=2)
        probabilities = expected.probabilities(problem.X, 2)
        if os.fork() == 0:
            signal.alarm(120)
            same = same_bits(boosted(problem, None, 5, 2, n_jobs=2), expected)
            print(same, (expected.probabilities(problem.X, 2) == probabilities).all(), flush=True)
            os._exit(0)
        print(os.wait()[1])
    """) == ["True True", "0"]


class Interrupter:
    """Stands in for the core, and sends signals from another thread during one of its functions."""

    def __init__(self, function, signals):
        self.function, self.signals, self.status = function, signals, []

    def __getattr__(self, name):
        return self.interrupted if name == self.function else getattr(native.lib, name)

    def interrupted(self, *arguments):
        timer = threading.Timer(0.1, lambda: list(map(os.kill, [os.getpid()] * 2, self.signals)))
        timer.start()
        try:
            # `extend` stores the status before a signal handler can run.
            self.status.extend(map(getattr(native.lib, self.function), *zip(arguments)))
        finally:
            timer.cancel()
        return self.status[-1]


@pytest.fixture
def interrupt(monkeypatch):
    """Signals arrive only if the core releases the GIL, since a Python thread sends them."""

    def arrange(module, function, signals=(signal.SIGINT,)):
        interrupter = Interrupter(function, signals)
        monkeypatch.setattr(f"platform_plugins.core.{module}.lib", interrupter)
        return interrupter

    def time_out(*_):
        raise TimeoutError

    handlers = {signal.SIGINT: signal.default_int_handler, signal.SIGUSR1: time_out}
    earlier = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    yield arrange
    for number, handler in earlier.items():
        signal.signal(number, handler)


def long_fit(stage):
    """Settings and rows that keep one stage of the core busy for many seconds."""
    if stage == "many rounds":
        return {"n_estimators": MAX_ROUNDS, "base_max_depth": 3}, *noisy_rows(rows=50_000)
    rows = np.arange(200_000)
    if stage == "one huge tree":
        return {"base_max_depth": 10**6, "max_bins": None}, np.array([rows, rows]), rows % 2
    return {}, np.broadcast_to(np.sin(rows), (1000, len(rows))), rows % 2


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("stage", ["encoding", "one huge tree", "many rounds"])
def test_ctrl_c_stops_a_fit_and_keeps_the_earlier_model(stage, n_jobs, interrupt):
    settings, X, y = long_fit(stage)
    model = fit(AdaBoost(n_jobs=n_jobs), *noisy_rows())
    forest = model.getModel()
    model.setHyperparameters(settings)
    core = interrupt("training", "pp_encode" if stage == "encoding" else "pp_boost")
    with pytest.raises(KeyboardInterrupt):
        fit(model, X, y)
    assert core.status == [native.lib.PP_INTERRUPTED]
    assert (model.getModel(), len(model.features)) == (forest, 4)


def test_any_handlers_error_stops_a_prediction(interrupt):
    forest = boosted(small_codes(0, 200, [4] * 4, 3), None, 50_000, 2)
    core = interrupt("forest", "pp_vote", [signal.SIGUSR1])
    with pytest.raises(TimeoutError):
        forest.classes(np.broadcast_to(0, (4, 5_000_000)))
    assert core.status == [native.lib.PP_INTERRUPTED]


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_shapley_values_within_one_tree(n_jobs, interrupt):
    forest = drawn_forest(0, [[0.5]] * 2000, [False] * 2000, 2, [3000], chain=True)
    core = interrupt("shapley", "pp_shap_values")
    with pytest.raises(KeyboardInterrupt):
        shap_values(forest, np.zeros((2000, 128)), n_jobs)
    assert core.status == [native.lib.PP_INTERRUPTED]


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_two_signals_at_once_still_stop_a_fit(interrupt):
    _, X, y = long_fit("encoding")
    interrupt("training", "pp_encode", [signal.SIGINT, signal.SIGUSR1])
    with pytest.raises((KeyboardInterrupt, TimeoutError)):
        fit(AdaBoost(), X, y)
