"""Our ensembles are the platform's, round for round, unless its rounding or a defect decided."""

from math import log

import pytest

from conformance.recorded_models import (
    assert_recorded_predictions,
    fitted,
    is_recorded_tree,
    plain_arguments,
    recorded_cases,
)
from platform_plugins import AdaBoost
from tests.core import plain

FIRST_ALPHAS = {
    "xor12-n_estimators=10-86": 0,
    "constant3-n_estimators=10-87": 0,
    "absent_class-n_estimators=10-90": log(0.9 / 0.1),
    "one_class-n_estimators=10-91": 10,
    "near_perfect-n_estimators=5-weighted-93": log(19 / 1e-6),
    "near_perfect-n_estimators=5-weighted-94": log(19 / 1e-10),
}


@pytest.mark.parametrize("case", recorded_cases("adaboost.json", differing=False))
def test_ensembles_are_the_platforms(case):
    model = fitted(AdaBoost, case)
    assert model.getEstimatorWeights() == pytest.approx(case["alphas"], rel=1e-11)
    # The platform also lists a rejected tree's error, and raises an error of 0 to 1e-15.
    errors = case["training_errors"][: len(case["alphas"])]
    assert model.getTrainingErrors() == pytest.approx(errors, rel=1e-11, abs=1.1e-15)
    for member, recorded in zip(model.models, case["trees"], strict=True):
        assert is_recorded_tree(member, recorded)
    assert_recorded_predictions(model, case)


@pytest.mark.parametrize("case", recorded_cases("adaboost.json", differing=True))
def test_differing_ensembles_follow_our_algorithm(case):
    model = fitted(AdaBoost, case)
    settings = model.getNEstimators(), model.getBaseMaxDepth()
    plain.assert_same_run(model.getModel(), plain.fit_adaboost(*plain_arguments(case), *settings))
    # A tie that rounding broke comes later, so those cases start as the platform's do.
    first_alpha = FIRST_ALPHAS.get(case["id"], case["alphas"][0])
    assert model.getEstimatorWeights()[0] == pytest.approx(first_alpha, rel=1e-11, abs=0)
