"""Accuracy is the platform's to the bit; AUC is the textbook's, which the platform's is not."""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from platform_plugins.harness.scores import SCORES

GOLDEN = json.loads((Path(__file__).parent / "golden" / "scores.json").read_text())
CASES = {case["name"]: case for case in GOLDEN["cases"]}


def score(name, case):
    return SCORES[name].compute(np.array(case["y"], np.int32), np.array(case["proba"]))


@pytest.mark.parametrize("name", CASES)
def test_accuracy_is_the_platforms(name):
    assert score("accuracy", CASES[name]) == CASES[name]["accuracy"]


@pytest.mark.parametrize("name", sorted(CASES.keys() - {"class_absent"}))
def test_auc_counts_a_tie_as_one_half(name):
    assert score("roc-auc-ovr", CASES[name]) == pytest.approx(CASES[name]["textbook_auc"])


def test_auc_is_the_platforms_when_nothing_ties():
    assert score("roc-auc-ovr", CASES["no_ties"]) == pytest.approx(CASES["no_ties"]["auc"])


def test_auc_leaves_out_an_absent_class_where_the_platform_gives_null():
    case = CASES["class_absent"]
    y, probabilities = np.array(case["y"]), np.array(case["proba"])
    areas = [roc_auc_score(y == label, probabilities[:, label]) for label in np.unique(y)]
    assert case["auc"] is None
    assert score("roc-auc-ovr", case) == pytest.approx(np.mean(areas))
