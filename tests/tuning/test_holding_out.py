"""Rows that belong together are held out together, and natural repeats are still learned."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit

from platform_plugins import AdaBoostAuto, InputError, load, theory
from platform_plugins.sklearn import AdaBoostAutoClassifier, AdaBoostClassifier


def patients(seed, rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 6))
    return X, (rng.random(rows) < expit(X[:, 0] + X[:, 1] * X[:, 2])).astype(int)


def snapshots(rows=500):
    X, y = patients(0, rows)
    groups = np.tile(np.arange(rows), 3)
    return X[groups] + np.random.default_rng(2).normal(0, 0.02, (3 * rows, 6)), y[groups], groups


def loss_on_new_patients(X, y, **given):
    model = AdaBoostAutoClassifier(cv=given.pop("cv", None)).fit(X, y, **given)
    new, labels = patients(1, 5000)
    return log_loss(labels, model.predict_proba(new))


@pytest.fixture(scope="module")
def honest_loss():
    return loss_on_new_patients(*patients(0, 500))


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(np.arange(500).repeat(5), id="five times"),
        pytest.param(np.arange(650) % 500, id="30% again"),
        pytest.param(np.arange(500).repeat(2 + np.arange(500) % 2), id="two or three times"),
    ],
)
def test_copies_cost_little(rows, honest_loss):
    X, y = patients(0, 500)
    assert loss_on_new_patients(X[rows], y[rows]) < 1.03 * honest_loss


def test_a_table_given_twice_gives_the_same_model(honest_loss):
    X, y = patients(0, 500)
    twice = loss_on_new_patients(np.vstack([X, X]), np.tile(y, 2))
    assert twice == pytest.approx(honest_loss, rel=1e-6)


def test_snapshots_need_their_groups(honest_loss):
    X, y, groups = snapshots()
    assert loss_on_new_patients(X, y) > 1.2 * honest_loss
    names = pd.Series(groups).astype(str)
    assert loss_on_new_patients(X, y, groups=names) < 1.03 * honest_loss
    assert loss_on_new_patients(X, y, groups=groups, cv=GroupKFold(4)) < 1.03 * honest_loss


@pytest.mark.parametrize("structure", ["groups", "times"])
def test_the_platforms_face_takes_groups_or_times_for_one_fit(structure):
    X, y, groups = snapshots()
    names = list("abcdef")
    arguments = X.T, y, names, "y", {name: [] for name in names} | {"y": [0, 1]}
    model = AdaBoostAuto()
    model.setRowStructure(**{structure: groups})
    assert model.fit(*arguments).getModel().validation.log_loss > 0.55
    assert model.fit(*arguments).getModel().validation.log_loss < 0.3
    model.setRowStructure(**{structure: groups[1:]})
    with pytest.raises(InputError, match="one value for each of 1500"):
        model.fit(*arguments)


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(np.random.default_rng(0).integers(81, size=900), id="drawn"),
        pytest.param(np.random.default_rng(0).integers(81, size=900).repeat(2), id="drawn, twice"),
        pytest.param(np.arange(81 * 8) % 81, id="a balanced design"),
    ],
)
def test_natural_repeats_are_learned_from(cells):
    grid = np.indices([3] * 4).reshape(4, -1).T
    truth = np.random.default_rng(1).integers(2, size=81)  # no cell says anything of another
    model = AdaBoostAutoClassifier(categorical_features="all").fit(grid[cells], truth[cells])
    assert log_loss(truth, model.predict_proba(grid)) < 0.05


def test_splitters_and_their_pairs_are_one():
    X, y = patients(0, 200)
    splitter = KFold(3, shuffle=True, random_state=0)
    scores = [
        AdaBoostAutoClassifier(cv=cv).fit(X, y).best_score_
        for cv in (splitter, list(splitter.split(X)), splitter.split(X), TimeSeriesSplit(), 3)
    ]
    assert scores[0] == scores[1] == scores[2]
    assert len(set(scores)) == 3
    assert scores == pytest.approx([0.63] * 5, abs=0.07)


@pytest.mark.parametrize(
    ("cv", "groups", "message"),
    [
        (1, None, "at least 2"),
        ("five", None, "a number of folds, a splitter"),
        ([[0, 1, 2]], None, "a number of folds, a splitter"),
        ([], None, "no fold"),
        ([([0, 1], [50])], None, "positions among 50 rows"),
        ([([0, 1], [1, 2])], None, "row 1 on both sides"),
        (None, [0] * 50, "one group"),
        (None, [0] * 49, "one value for each of 50"),
        (None, [None] + ["a"] * 49, "no value for sample 0"),
    ],
)
def test_unusable_folds_are_named(cv, groups, message):
    with pytest.raises(InputError, match=message):
        AdaBoostAutoClassifier(cv=cv).fit(*patients(0, 50), groups=groups)


def test_a_model_with_a_splitter_is_saved_and_its_leading_run_can_be_traced(tmp_path):
    X, y = patients(0, 200)
    model = AdaBoostAutoClassifier(cv=KFold(3)).fit(X, y)
    model.save(tmp_path / "model")
    again = load(tmp_path / "model")
    assert (again.best_score_, again.best_params_) == (model.best_score_, model.best_params_)
    with pytest.raises(InputError, match="best_params_"):
        theory.trace(model, X, y)
    leader = AdaBoostClassifier(**model.best_params_).fit(X, y)
    assert len(theory.trace(leader, X, y).alpha) == model.best_params_["n_estimators"]
