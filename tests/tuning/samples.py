"""Seeded problems whose best model is known, and fitting AdaBoostAuto to numeric columns."""

import numpy as np

from platform_plugins import AdaBoostAuto


def noisy_threshold(seed, rows, noise=0.25):
    """One stump is the best model, and it is wrong on a share `noise` of the rows."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6, rows))
    return X, ((X[0] > 0) ^ (rng.random(rows) < noise)).astype(int)


def checkerboard(seed, rows):
    """The parity of three signs, which no sum of trees under depth 3 can express."""
    X = np.random.default_rng(seed).normal(size=(3, rows))
    return X, (X > 0).sum(axis=0) % 2


def blobs(seed, rows, classes=3, spread=1.0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return 1.5 * np.eye(classes)[:, y] + rng.normal(0, spread, (classes, rows)), y


def fit(X, y, classes=None, weights=None, **hyperparameters):
    features = [f"x{index}" for index in range(len(X))]
    states = {name: [] for name in features} | {"y": list(range(classes or max(y) + 1))}
    return AdaBoostAuto(**hyperparameters).fit(X, y, features, "y", states, weights=weights)


def log_loss(model, X, y):
    return -np.log(model.predict_proba(X)[np.arange(len(y)), y]).mean()
