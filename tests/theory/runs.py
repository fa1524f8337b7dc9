"""Fitted models with their rows, and the theory's definitions computed the slow way."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp
from sklearn import datasets

from platform_plugins import AdaBoost, theory


@dataclass
class Run:
    model: AdaBoost
    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray | None

    def trace(self):
        return theory.trace(self.model, self.X, self.y, self.weights)

    def shares(self):
        weights = np.ones(len(self.y)) if self.weights is None else self.weights
        return weights / weights.sum()

    def votes(self):
        """Rounds x samples x classes, from the members' own predictions."""
        one_hot = np.eye(self.model.getClassNumStates())
        members = zip(self.model.models, self.model.getEstimatorWeights(), strict=True)
        return np.cumsum([alpha * one_hot[tree.predict(self.X)] for tree, alpha in members], axis=0)

    def own_and_rival_votes(self):
        votes = self.votes()
        is_own = np.arange(votes.shape[2]) == self.y[:, None]
        return (votes * is_own).sum(axis=2), (votes * ~is_own).max(axis=2)

    def log_mean_exp(self, exponents):
        kept = self.shares() > 0
        return logsumexp(exponents[:, kept] + np.log(self.shares()[kept]), axis=1)


def fitted(model, X, y, weights=None, classes=None, categories=0):
    X, y = np.asarray(X), np.asarray(y)
    features = [f"x{number}" for number in range(len(X))]
    states = {name: list(range(categories)) for name in features}
    states["y"] = list(range(classes or y.max() + 1))
    weights = None if weights is None else np.asarray(weights, float)
    return Run(model.fit(X, y, features, "y", states, weights=weights), X, y, weights)


def real(name, model, rows=None, weights=None):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return fitted(model, X[:rows].T, y[:rows], weights)


def random_run(seed, **more):
    """Few rows and few values make ties, perfect rounds and stops at chance common."""
    rng = np.random.default_rng(seed)
    classes, rows = 2 + seed % 9 * (seed % 4 > 0), rng.choice([6, 15, 40, 150])
    values = rng.choice([2, 3, 30])
    X = rng.integers(values, size=(rng.integers(1, 5), rows))
    if seed % 5 == 0:  # a full grid, whose symmetry gives equal votes
        values, X = 3, np.indices((2, rng.integers(2, 4), 2)).reshape(3, -1)
        rows = X.shape[1]
    noisy = rng.random(rows) < rng.choice([0, 0.1, 1])
    y = np.where(noisy, rng.integers(classes, size=rows), X.sum(axis=0) % classes)
    weights = [None, rng.integers(3, size=rows) + np.eye(rows)[0], rng.lognormal(0, 5, rows)]
    model = AdaBoost(
        40, rng.choice([1, 2, 4]), learning_rate=rng.choice([1, 1, 0.1, 0.6, 1.7]), **more
    )
    absent, categories = rng.integers(2), values * rng.integers(2)
    return fitted(model, X, y, weights[rng.integers(3)], classes + absent, categories)


def assert_ordered(trace):
    with np.errstate(divide="ignore"):
        assert (np.log(trace.ensemble_error) <= trace.log_margin_bound + 1e-9).all()
    assert (trace.log_margin_bound <= trace.log_bound + 1e-9).all()
    assert np.isfinite([trace.log_bound, trace.log_margin_bound, trace.normalizer]).all()


def assert_follows_the_definitions(run):
    trace, (own, rival) = run.trace(), run.own_and_rival_votes()
    assert_ordered(trace)
    loss = run.log_mean_exp(np.cumsum(trace.alpha)[:, None] / 2 - own)
    np.testing.assert_allclose(trace.log_bound, loss, rtol=0, atol=1e-9)
    margin_loss = run.log_mean_exp((rival - own) / 2)
    np.testing.assert_allclose(trace.log_margin_bound, margin_loss, rtol=0, atol=1e-9)
    if trace.classes == 2:
        np.testing.assert_allclose(trace.log_margin_bound, trace.log_bound, rtol=0, atol=1e-9)
    mistakes = [run.shares() @ (stage != run.y) for stage in run.model.staged_predict(run.X)]
    np.testing.assert_allclose(trace.ensemble_error, mistakes, rtol=1e-12)
    return trace
