"""Every discretizer gives the platform's cuts and codes, to the bit."""

import json
from pathlib import Path

import numpy as np
import pytest

from platform_plugins import InputError
from platform_plugins.core.mdlp import assign_bins
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.harness.discretizers import DISCRETIZERS
from tests.shared_data import SHARED_DATA, needs_shared_data

GOLDEN = json.loads((Path(__file__).parent / "golden" / "discretize.json").read_text())


def assert_same_bins(case, train, y, test):
    train, test, y = np.float32([train]), np.float32([test]), np.int32(y)
    discretizer = DISCRETIZERS[case["algo"]]
    if "error" in case:
        with pytest.raises(InputError, match="training rows"):
            discretizer.thresholds(train, y)
        return
    assert discretizer.find_cuts(train, y)[0].tolist() == np.float32(case["cuts"][1:-1]).tolist()
    thresholds = discretizer.thresholds(train, y)
    for values, codes in [(train, case["train_codes"]), (test, case["test_codes"])]:
        assert assign_bins(values, thresholds)[0].tolist() == [int(code, 36) for code in codes]


@pytest.mark.parametrize("algorithm", DISCRETIZERS)
def test_bins_are_the_platforms(algorithm):
    cases = [case for case in GOLDEN["cases"] if case["algo"] == algorithm]
    assert len(cases) == len(GOLDEN["columns"])
    for case in cases:
        column = GOLDEN["columns"][case["column"]]
        assert_same_bins(case, column["x"], column["y"], case["test"])


def test_no_discretizer_of_the_platform_is_missing():
    assert {case["algo"] for case in GOLDEN["cases"]} == set(DISCRETIZERS)


@needs_shared_data
def test_bins_of_real_data_are_the_platforms():
    workspace = SHARED_DATA / "platform"
    recorded = json.loads((workspace / "recorded/discretize.json").read_text())
    catalogue = Catalogue(workspace, read_settings(workspace))
    datasets = {name: catalogue.load(name) for name in recorded["splits"]}
    assert recorded["cases"]
    for case in recorded["cases"]:
        dataset, rows = datasets[case["dataset"]], recorded["splits"][case["dataset"]]
        column = dataset.X[case["feature"]]
        assert_same_bins(
            case, column[rows["train"]], dataset.y[rows["train"]], column[rows["test"]]
        )
