from dataclasses import replace

import numpy as np
import pytest

from platform_plugins import Smoothing
from platform_plugins.core.forest import Test as Kind
from platform_plugins.core.native import NODE
from platform_plugins.datasets import Dataset
from platform_plugins.explain.explanation import Explanation
from platform_plugins.explain.names import FoldNames
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design


def design(discretizer):
    discretize = discretizer is not None
    return Design(4, True, (3,), discretize, discretizer or "mdlp", Smoothing.NONE, "accuracy")


@pytest.fixture
def dataset():
    rng = np.random.default_rng(0)
    X = np.array([rng.integers(9, size=300), rng.integers(2, size=300), np.ones(300)])
    y = np.where(rng.random(300) < 0.1, X[1], X[0] // 3).astype(np.int32)
    X[rng.random(X.shape) < 0.1] = np.nan
    return Dataset("d", X, y, ["x", "c", "same"], "y", list("abc"), {"c": ["'p'", "'q'"]})


@pytest.mark.parametrize("discretizer", [None, "mdlp", "bin4q"])
def test_held_out_rows_do_not_reach_the_model(dataset, discretizer):
    settings = design(discretizer), ConfiguredModel.with_defaults("AdaBoost")
    before = Explanation.fit(dataset, *settings)
    held_out, X = before.fold.test.rows, dataset.X.copy()
    assert sorted([*held_out, *before.fold.train.rows]) == list(range(300))
    X[0, held_out] = 100 - X[0, held_out]
    after = Explanation.fit(replace(dataset, X=X), *settings)
    assert after.model.graph() == before.model.graph()
    assert after.held_out_error[-1] > before.held_out_error[-1]


def fold_and_names(dataset, discretizer):
    made = Explanation.fit(dataset, design(discretizer), ConfiguredModel.with_defaults("AdaBoost"))
    return made.fold, FoldNames.of_fold(made.model._fitted(), made.design, made.fold)


@pytest.mark.parametrize("discretizer", ["mdlp", "mdlp3", "bin4u", "bin4q"])
def test_a_bins_name_holds_for_exactly_its_rows(dataset, discretizer):
    fold, names = fold_and_names(dataset, discretizer)
    node = np.zeros(1, NODE)[0]
    for position, feature in enumerate(dataset.features):
        values = dataset.X[position, fold.train.rows]
        if feature == "c":
            values = [value if np.isnan(value) else "pq"[int(value)] for value in values]
        for code in fold.states[feature]:
            node["feature"], node["test"], node["value"] = position, Kind.EQUALS, code
            condition = names.test(node).replace(" = ", " == ")
            condition = condition.replace("is missing", f"!= {feature}")
            condition = condition.replace("is not missing", f"== {feature}")
            holds = [eval(condition, {feature: value}) for value in values]
            assert holds == list(fold.train.X[position] == code), condition


def test_missing_values_are_mentioned_only_where_there_are_any(dataset):
    node = np.zeros(1, NODE)[0]
    node["test"], node["value"] = Kind.AT_MOST_OR_MISSING, 2.5
    complete = replace(dataset, X=np.nan_to_num(dataset.X))
    for data, text in [(dataset, "x <= 2.5 or missing"), (complete, "x <= 2.5")]:
        assert fold_and_names(data, None)[1].test(node) == text
