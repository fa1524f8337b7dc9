"""Leaf strengths, a bias and derived columns count in every answer, and survive a model file."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

from platform_plugins import AdaBoostAuto, InputError, load
from platform_plugins.core.blend import Blend, Validation
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Statistic, with_statistics
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Problem
from platform_plugins.schema.schema import Schema
from tests.core.problems import boosted
from tests.storage.samples import contents, forge

LOOKUP = Statistic(1, np.array([0, 2, 5, np.nan]), np.array([0.9, 0.1, 0.5, 0.3]), 0.7)


def blend_and_rows(seed, rounds=12, depth=3, rows=300):
    """Class 0 is declared, and never occurs."""
    rng = np.random.default_rng(seed)
    X = np.array([rng.normal(size=rows).round(2), rng.choice([0, 2, 5, 7, np.nan], rows)])
    y = (1 + (X[0] + 3 * LOOKUP.of(X[1]) + rng.normal(size=rows)) % 3).astype(np.int32)
    problem = Problem(with_statistics(X, [LOOKUP]), [False, True, False], y, 4)
    fields = boosted(problem, 255, rounds, depth).common_fields()
    nodes = fields["nodes"].copy()
    leaves = nodes["label"] >= 0
    nodes["value"][leaves] = rng.exponential(size=leaves.sum())
    fields |= {"nodes": nodes, "feature_count": 2, "statistics": (LOOKUP,)}
    bias = tuple(rng.normal(size=4).tolist())
    return Blend(**fields, temperature=1.7, bias=bias, leader=Settings(max_depth=depth)), X


def saved(blend, path):
    model, states = AdaBoostAuto(), {"a": [], "b": [0, 2, 5, 7], "c": [0, 1, 2, 3]}
    schema = Schema.of_states(["a", "b"], "c", states)
    model._adopt(FittedModel(schema, blend, Settings(), np.array([False, True])))
    model.save(path)
    return path


def test_a_statistic_knows_its_categories_and_no_others():
    X = np.array([[0] * 7, [0, 2, 5, np.nan, 1, -1, 9]])
    assert LOOKUP.of(X[1]).tolist() == [0.9, 0.1, 0.5, 0.3, 0.7, 0.7, 0.7]
    without_gaps = Statistic(1, LOOKUP.categories[:3], LOOKUP.values[:3], 0.7)
    assert without_gaps.of(X[1]).tolist() == [0.9, 0.1, 0.5, 0.7, 0.7, 0.7, 0.7]


@pytest.mark.parametrize("seed", range(4))
def test_every_stage_is_a_softmax_of_the_votes_and_the_bias(seed):
    blend, X = blend_and_rows(seed)
    votes = np.zeros((X.shape[1], 4))
    stages = blend.leaves(X), blend.alphas, blend.staged_probabilities(X), blend.staged_classes(X)
    for leaves, alpha, probabilities, labels in zip(*stages, strict=True):
        reached = blend.nodes[leaves]
        votes[np.arange(len(votes)), reached["label"]] += alpha * reached["value"]
        assert_allclose(probabilities[:, 1:], softmax((votes / 1.7 + blend.bias)[:, 1:], axis=1))
        assert_array_equal(labels, probabilities.argmax(axis=1))
    assert_array_equal(blend.probabilities(X), probabilities)
    assert_array_equal(blend.classes(X), labels)
    assert_array_equal(blend.probabilities(X[:, :1]), probabilities[:1])
    assert_allclose(blend.importances().sum(), 1)
    assert len(blend.importances()) == 2


def test_the_bias_decides_where_no_tree_has_a_vote():
    blend, X = blend_and_rows(0)
    trees = blend.trees.copy()
    trees["alpha"] = 0
    silent = replace(blend, trees=trees, bias=(0, *np.log([0.2, 0.5, 0.3])))
    assert_allclose(silent.probabilities(X)[0], [0, 0.2, 0.5, 0.3])
    assert (silent.classes(X) == 2).all()


def test_a_large_blend_comes_back_whole_from_a_small_file(tmp_path):
    blend, X = blend_and_rows(0, rounds=1500, depth=5, rows=2000)
    blend = replace(blend, validation=Validation(0.5, 0.75, 1.0, 0.4))
    copy = load(saved(blend, tmp_path / "model")).getModel()
    assert len(blend.nodes) > 50_000
    assert (tmp_path / "model").stat().st_size < 45 * len(blend.nodes)
    for name in "trees", "nodes", "shares":
        assert getattr(copy, name).tobytes() == getattr(blend, name).tobytes()
    assert (copy.leader, copy.validation) == (blend.leader, blend.validation)
    assert_array_equal(copy.probabilities(X), blend.probabilities(X))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda parts: parts["metadata"]["extras"]["bias"].pop(), "one bias a class"),
        (lambda parts: parts["metadata"]["statistics"][0].update(feature=0), "of a categorical"),
        (lambda parts: parts["metadata"].pop("statistics"), "one of the features"),
        (lambda parts: parts["statistic-0"]["category"].fill(1), "categories ascend"),
        (lambda parts: parts["statistic-0"]["value"].fill(np.nan), "statistic is finite"),
        (lambda parts: parts["numbers"].fill(0), "rows are a share"),
        (lambda parts: parts.update(numbers=parts["numbers"][:1]), "out of bounds"),
        (lambda parts: parts["metadata"].update(model="AdaBoost"), "vary in strength"),
    ],
)
def test_a_blends_own_parts_are_validated(damage, message, tmp_path):
    path = saved(blend_and_rows(0)[0], tmp_path / "model")
    damage(parts := contents(path))
    forge(path, parts)
    with pytest.raises(InputError, match=message):
        load(path)
