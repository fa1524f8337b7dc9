"""Our folds are the platform's, row for row."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from platform_plugins.harness.folds import k_fold, stratified_k_fold
from tests.shared_data import SHARED_DATA, needs_shared_data

GOLDEN = json.loads((Path(__file__).parent / "golden" / "folds.json").read_text())


def assert_same_folds(case):
    if case["kind"] == "KFold":
        folds = k_fold(case["n"], case["k"], case["seed"])
    else:
        y = case.get("y") or np.repeat(range(len(case["class_counts"])), case["class_counts"])
        folds = stratified_k_fold(np.array(y, np.int32), case["k"], case["seed"])
    for side, rows_of in [("train", folds.train), ("test", folds.test)]:
        rows = [rows_of(fold).astype("<i4") for fold in range(case["k"])]
        if side in case:
            assert [part.tolist() for part in rows] == case[side]
        else:
            assert [hashlib.sha256(part).hexdigest() for part in rows] == case[f"{side}_sha256"]


@pytest.mark.parametrize("case", GOLDEN["cases"], ids=lambda c: f"{c['kind']}-{c['k']}-{c['seed']}")
def test_folds_are_the_platforms(case):
    assert_same_folds(case)


@needs_shared_data
def test_folds_of_real_data_are_the_platforms():
    cases = json.loads((SHARED_DATA / "platform/recorded/folds.json").read_text())["cases"]
    assert cases
    for case in cases:
        assert_same_folds(case)
