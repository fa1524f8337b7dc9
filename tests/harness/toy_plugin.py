"""Small models that the tests install as a third party's plugin, and can watch and hold up."""

import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np

from platform_plugins import Classifier, InputError, Status, hookimpl


class Centroids(Classifier):
    """Nearest class mean. Each fit adds a line to the file that TOY_LOG names."""

    def __init__(self, sharpness=1.0):
        if not isinstance(sharpness, int | float):
            raise InputError("sharpness must be a number")
        self.sharpness = sharpness

    def trainModel(self, weights, smoothing):
        X, y = np.nan_to_num(self.data.X), self.data.y
        members = np.eye(len(self.states[self.className]))[y]
        self.centres = X @ members / np.maximum(members.sum(axis=0), 1)
        record = {"pid": os.getpid(), "threads": os.environ.get("OMP_NUM_THREADS")}
        record |= {"rows": len(y), "smoothing": smoothing.name, **self.getHyperparameters()}
        with Path(os.environ["TOY_LOG"]).open("a") as log:
            log.write(json.dumps(record) + "\n")

    def computeProbabilities(self, X):
        distances = ((np.nan_to_num(X)[:, :, None] - self.centres[:, None]) ** 2).sum(axis=0)
        votes = 1 / (1 + distances) ** self.sharpness
        return votes / votes.sum(axis=1, keepdims=True)


class Held(Centroids):
    """Once the log has as many lines as the file `hold` beside it says, fits wait for it to go."""

    def trainModel(self, weights, smoothing):
        super().trainModel(weights, smoothing)
        log = Path(os.environ["TOY_LOG"])
        while len(log.read_text().splitlines()) >= _hold(log.with_name("hold")):
            time.sleep(0.01)


def _hold(path):
    try:
        return int(path.read_text())
    except FileNotFoundError:
        return float("inf")


class CrashesWorkers(Held):
    def trainModel(self, weights, smoothing):
        if os.getppid() == int(os.environ["TOY_RUNNER"]):
            Path(os.environ["TOY_LOG"]).with_name("hold").unlink(missing_ok=True)
            os._exit(1)
        super().trainModel(weights, smoothing)


class KillsOneWorker(Held):
    def trainModel(self, weights, smoothing):
        hold = Path(os.environ["TOY_LOG"]).with_name("hold")
        if os.getppid() == int(os.environ["TOY_RUNNER"]) and hold.exists():
            hold.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        super().trainModel(weights, smoothing)


class Chatty(Centroids):
    def trainModel(self, weights, smoothing):
        for stream in (sys.stdout, sys.stderr):
            print("fitting", file=stream, flush=True)
        super().trainModel(weights, smoothing)


class Staged(Centroids):
    """Each round uses one more feature, and training stops when there is none left."""

    def __init__(self, sharpness=1.0, n_estimators=2):
        super().__init__(sharpness)
        if n_estimators < 1:
            raise InputError("n_estimators must be at least 1")
        self.n_estimators = n_estimators

    def staged_predict_proba(self, X):
        for used in range(1, min(self.n_estimators, len(X)) + 1):
            partial = Centroids(self.sharpness)
            partial.centres = self.centres[:used]
            yield partial.computeProbabilities(X[:used])

    def computeProbabilities(self, X):
        return list(self.staged_predict_proba(X))[-1]


class TwoClassesOnly(Centroids):
    def trainModel(self, weights, smoothing):
        if len(self.states[self.className]) > 2:
            raise RuntimeError("too many classes")
        super().trainModel(weights, smoothing)
        self.notes, self.status = ["[red]a remark\x1b[0m"], Status.WARNING


class Undefined(Centroids):
    def computeProbabilities(self, X):
        return super().computeProbabilities(X) * np.nan


class Scribbler(Centroids):
    def trainModel(self, weights, smoothing):
        self.data.X[:] = 0


def _unavailable():
    raise ImportError("its library is missing")


@hookimpl
def register_models(register):
    plain = (Centroids, Chatty, Staged, TwoClassesOnly, Undefined, Scribbler)
    for model in (*plain, Held, CrashesWorkers, KillsOneWorker):
        register(model.__name__, model)
    register("Unavailable", _unavailable)
