"""Our trees are the platform's, node for node, unless its rounding or a defect decided."""

import pytest

from conformance.recorded_models import (
    assert_recorded_predictions,
    fitted,
    is_recorded_tree,
    plain_arguments,
    recorded_cases,
)
from platform_plugins import DecisionTree
from tests.core import plain


@pytest.mark.parametrize("case", recorded_cases("trees.json", differing=False))
def test_trees_are_the_platforms(case):
    tree = fitted(DecisionTree, case)
    assert is_recorded_tree(tree, case["tree"])
    assert_recorded_predictions(tree, case)


@pytest.mark.parametrize("case", recorded_cases("trees.json", differing=True))
def test_differing_trees_follow_our_algorithm(case):
    tree = fitted(DecisionTree, case)
    limits = tree.getMaxDepth(), tree.getMinSamplesSplit(), tree.getMinSamplesLeaf()
    expected = plain.fit_tree(*plain_arguments(case), *limits)
    assert plain.same_tree(plain.from_core(tree.getModel()), expected)
    assert not is_recorded_tree(tree, case["tree"])
    if case["data"] == "xor":
        assert tree.score(case["X"], case["y"]) == 1
