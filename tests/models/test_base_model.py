"""Boosting any registered model, in the one plain loop."""

import json

import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose, assert_array_equal

from platform_plugins import AdaBoost, InputError, Smoothing, theory
from platform_plugins.cli import main
from platform_plugins.core.forest import Stop
from tests.core.problems import small_codes
from tests.models.fitting import fit


def twins(X, y, depth, rounds=12, **how):
    shape = {"max_depth": depth, "max_bins": None}
    plain = AdaBoost(
        rounds, learning_rate=0.8, base_model="DecisionTree", base_hyperparameters=shape
    )
    core = AdaBoost(rounds, depth, learning_rate=0.8, max_bins=None)
    fit(plain, X, y, **how), fit(core, X, y, **how)
    assert plain.getModel().stop == core.getModel().stop
    assert_allclose(plain.getEstimatorWeights(), core.getEstimatorWeights(), rtol=1e-9)
    assert_allclose(plain.getTrainingErrors(), core.getTrainingErrors(), rtol=1e-9)
    assert_allclose(list(plain.staged_predict_proba(X)), list(core.staged_predict_proba(X)))
    assert_array_equal(list(plain.staged_predict(X)), list(core.staged_predict(X)))
    assert_array_equal(plain.predict(X), core.predict(X))
    assert_allclose(theory.margins(plain, X, y), theory.margins(core, X, y), atol=1e-9)
    assert (plain.getStatus(), plain.getNumberOfNodes()) == (
        core.getStatus(),
        core.getNumberOfNodes(),
    )
    return plain.getModel()


@pytest.mark.parametrize("seed", range(12))
def test_the_plain_loop_over_our_own_tree_is_the_core(seed):
    problem = small_codes(seed, 150, [3, 4, 9], classes=2 + seed % 4)
    weights = np.random.default_rng(seed).integers(4, size=150) if seed % 2 else None
    twins(problem.X, problem.y, 1 + seed % 3, categorical=seed % 4 < 2, weights=weights)


def test_it_stops_where_the_core_does():
    X, y = [[2, 2, 0, 2, 0, 1], [1, 0, 1, 2, 2, 2]], [0, 1, 0, 0, 1, 1]
    assert twins(X, y, 2).stop == Stop.PERFECT_TREE
    assert twins([[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0], 1).alphas.tolist() == [0]
    assert twins([[0, 1]], [0, 0], 1).stop == Stop.PERFECT_TREE


def test_a_bayesian_classifier_is_boosted_and_traced():
    problem = small_codes(0, 300, [3, 4, 5, 6], classes=3)
    X, y = problem.X, problem.y
    model = AdaBoost(8, base_model="tan")
    fit(model, X, y, categorical=True, smoothing=Smoothing.ORIGINAL)
    trace = theory.trace(model, X, y)
    assert trace.ensemble_error[-1] == pytest.approx(1 - model.score(X, y))
    assert (trace.ensemble_error <= trace.bound).all()
    assert model.usesSmoothing()
    assert model.getNumberOfEdges() == sum(member.getNumberOfEdges() for member in model.models) > 0
    assert "TAN 1, weight" in "".join(model.graph())


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"base_model": "TANN"}, "Did you mean TAN"),
        ({"base_model": "TAN", "base_hyperparameters": {"depth": 1}}, "no hyperparameter 'depth'"),
        ({"base_model": "TAN", "base_max_depth": 2}, "base_max_depth would have no effect"),
        ({"base_hyperparameters": {}}, "without a base_model"),
    ],
)
def test_no_setting_is_ignored(given, message):
    with pytest.raises(InputError, match=message):
        AdaBoost(**given)


def test_it_runs_in_the_harness_and_train_refuses_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    given = ["-m", "AdaBoost", "--hyperparameters", '{"base_model": "TAN", "n_estimators": 3}']
    ran = CliRunner().invoke(main, ["run", "-d", "iris", "--discretize", "--save", *given])
    assert ran.exit_code == 0, ran.output
    [result] = json.loads(next(tmp_path.glob("results/*.json")).read_text())["results"]
    assert result["score"] > 0.85
    assert result["hyperparameters"]["base_model"] == "TAN"
    refused = CliRunner().invoke(main, ["train", "iris", "-o", "model", *given])
    assert "a base_model cannot be saved" in refused.stderr
