"""The platform's recorded trees and ensembles, and what both kinds are checked for."""

import json
from pathlib import Path

import numpy as np
import pytest

from tests.core import plain
from tests.shared_data import SHARED_DATA, needs_shared_data

FLOAT32_ERROR = 2e-6  # the platform sums class weights, and stores probabilities, in float32


def recorded_cases(file_name, *, differing):
    """Each case with its data set's entries: the golden ones, then those on public data."""
    parameters = []
    for folder in (Path(__file__).parent / "golden", SHARED_DATA / "platform/recorded"):
        if not folder.is_dir():
            parameters.append(pytest.param(None, id="public-data", marks=needs_shared_data))
            continue
        recorded = json.loads((folder / file_name).read_text())
        parameters += [
            pytest.param(case | recorded["data"][case["data"]], id=case["id"])
            for case in recorded["cases"]
            if bool(case["differs"]) == differing
        ]
    return parameters


def fitted(model_class, case):
    model = model_class()
    model.setHyperparameters(case["hyperparameters"])
    arguments = (case[key] for key in ("X", "y", "features", "className", "states"))
    return model.fit(*arguments, weights=case["weights"])


def plain_arguments(case):
    classes = len(case["states"][case["className"]])
    return case["X"], np.array(case["y"]), [True] * len(case["X"]), classes, case["weights"], None


def preorder(tree):
    """A plain tree in the recorded form, with each leaf's probabilities."""
    if not isinstance(tree, tuple):
        return [{"class": tree.argmax(), "proba": pytest.approx(tree, abs=FLOAT32_ERROR)}]
    feature, _, value, left, right = tree
    return [{"feature": feature, "value": value}, *preorder(left), *preorder(right)]


def is_recorded_tree(tree, recorded):
    """An ensemble's members were recorded without their probabilities."""
    nodes = preorder(plain.from_core(tree.getModel()))
    return len(nodes) == len(recorded) and all(
        ours.get(key) == value
        for ours, theirs in zip(nodes, recorded, strict=True)
        for key, value in theirs.items()
    )


def assert_recorded_predictions(model, case):
    for suffix in ("", "_test"):
        X, expected = case[f"X{suffix}"], np.array(case[f"proba{suffix}"])
        assert model.predict(X).tolist() == case[f"predict{suffix}"]
        assert model.predict_proba(X)[: len(expected)] == pytest.approx(expected, abs=FLOAT32_ERROR)
    assert np.float32(model.score(case["X"], case["y"])) == np.float32(case["score"])
