"""Naive Bayes for categorical features: a whole plugin in one file."""

from importlib.metadata import version

import numpy as np

from platform_plugins import Classifier, InputError, Smoothing, hookimpl
from platform_plugins.arrays import Floats, Numbers
from platform_plugins.registry import Register


@hookimpl
def register_models(register: Register) -> None:
    register("NaiveBayes", NaiveBayes)


class NaiveBayes(Classifier):
    def __init__(self, fit_prior: bool = True) -> None:
        if not isinstance(fit_prior, bool):
            raise InputError(f"fit_prior must be true or false, not {fit_prior!r}")
        self.fit_prior = fit_prior

    def buildModel(self, weights: Floats) -> None:
        for name in self.features:
            if not self.states[name]:
                raise InputError(f"NaiveBayes needs categories, so discretize {name!r}")
        self.addNodes()
        self.network[self.className] = list(self.features)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        y, classes = self.data.y, len(self.states[self.className])
        counts = weights * len(y)  # so that an average row counts as one
        totals = np.bincount(y, counts, classes)
        self.prior = _smoothed(totals if self.fit_prior else np.sign(totals), smoothing, len(y))
        self.tables = []  # P(state | class) for each feature, as classes x states
        for name, column in zip(self.features, self.data.X, strict=True):
            table = [np.bincount(y, counts * (column == s), classes) for s in self.states[name]]
            self.tables.append(_smoothed(np.transpose(table), smoothing, len(y)))

    def computeProbabilities(self, X: Numbers) -> Floats:
        scores = np.tile(_log(self.prior), (X.shape[1], 1))
        for name, column, table in zip(self.features, X, self.tables, strict=True):
            # A missing or unknown value equals no state, and so gives no evidence.
            for state, evidence in zip(self.states[name], _log(table).T, strict=True):
                scores[column == state] += evidence
        odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
        odds /= odds.sum(axis=1, keepdims=True)
        return odds

    def getVersion(self) -> str:
        return version("naive-bayes-plugin")


def _smoothed(counts: Numbers, smoothing: Smoothing, samples: int) -> Floats:
    """Probabilities along the last axis, after adding the platform's pseudo-count."""
    counts = (
        counts
        + {
            Smoothing.NONE: 0,
            Smoothing.ORIGINAL: 1 / samples,
            Smoothing.LAPLACE: 1,
            Smoothing.CESTNIK: 1 / counts.shape[-1],
        }[smoothing]
    )
    totals = counts.sum(axis=-1, keepdims=True)
    shares: Floats = np.divide(counts, totals, out=np.zeros_like(counts), where=totals > 0)
    return shares


def _log(probabilities: Floats) -> Floats:
    """Finite even at 0, since without smoothing a sample may be impossible in every class."""
    return np.log(np.maximum(probabilities, 1e-300))
