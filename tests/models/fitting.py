"""Shorthands for the platform's face. X is features x samples."""

import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from platform_plugins import AdaBoost, DecisionTree
from tests.core import plain

both_models = pytest.mark.parametrize("Model", [DecisionTree, AdaBoost])
both_kinds = pytest.mark.parametrize("categorical", [True, False], ids=["categories", "numbers"])


def arguments(X, y, categorical=False, classes=None):
    """`fit`'s arguments by name, with the states read off the data."""
    features = [f"f{index}" for index in range(len(X))]
    states = {"class": list(range(classes or int(max(y)) + 1))}
    for name, column in zip(features, X, strict=True):
        states[name] = [int(x) for x in np.unique(column) if x == x] if categorical else []
    return {"X": X, "y": y, "features": features, "className": "class", "states": states}


def fit(model, X, y, categorical=False, classes=None, **options):
    return model.fit(**arguments(X, y, categorical, classes), **options)


def noisy_rows(seed=0, rows=120, features=4, values=5, classes=3):
    rng = np.random.default_rng(seed)
    X = rng.integers(values, size=(features, rows))
    return X, (X[0] + (X[-1] > 1) + (rng.random(rows) < 0.2)) % classes


def assert_same_model(a, b):
    """The same tests and leaves; their weights may differ by rounding."""
    a, b = a.getModel(), b.getModel()
    np.testing.assert_allclose(a.alphas, b.alphas, rtol=1e-10)
    for index in range(len(a.trees)):
        assert plain.same_tree(plain.from_core(a.member(index)), plain.from_core(b.member(index)))


def run_script(script):
    """What a fresh interpreter prints. A crash or a hang there fails only the calling test."""
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()
