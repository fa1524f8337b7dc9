"""The Bayesian models equal their definitions, and take the data that any model may be given."""

import json
import tracemalloc

import numpy as np
import pytest

from platform_plugins import InputError, Smoothing, Status, contract
from platform_plugins.bayes import structure, tables
from platform_plugins.bayes.classifiers import KDB, TAN
from platform_plugins.bayes.ensembles import AODE, BoostAODE
from tests.bayes import plain

every_model = pytest.mark.parametrize("kind", [TAN, KDB, AODE, BoostAODE])


def drawn(seed, features=5, rows=90):
    """Features that lean on the class and on the one before. The last class never occurs."""
    random = np.random.default_rng(seed)
    sizes, y = random.integers(2, 5, features), random.integers(3, size=rows)
    X = random.integers(sizes[:, None], size=(features, rows))
    for feature, size in enumerate(sizes):
        source = np.choose(random.integers(3, size=rows), [y, X[feature - 1], X[feature]])
        X[feature] = source % size
    return X, y, sizes


def fit(model, X, y, sizes, classes=4, smoothing=Smoothing.ORIGINAL, weights=None):
    states = {f"f{i}": range(size) if np.ndim(size) == 0 else size for i, size in enumerate(sizes)}
    return model.fit(X, y, [*states], "y", states | {"y": range(classes)}, smoothing, weights)


@pytest.mark.parametrize("seed", range(6))
def test_probabilities_equal_the_definitions(seed, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(tables, "_BLOCK", 50)
        monkeypatch.setattr(structure, "_BATCH", 70)
    X, y, sizes = drawn(seed)
    weights, smoothing = np.random.default_rng(seed).exponential(size=len(y)), Smoothing(seed % 3)
    samples = drawn(seed + 10, rows=12)[0] % sizes[:, None]
    for model, structures in [
        (TAN(), [plain.tan(X, y, weights)]),
        (KDB(0), [plain.kdb(X, y, weights, 0, 0)]),
        (KDB(3, theta=0.1), [plain.kdb(X, y, weights, 3, 0.1)]),
        (AODE(), [plain.spode(X, parent) for parent in range(len(X))]),
    ]:
        fit(model, X, y, sizes, 4, smoothing, weights)
        members = [
            plain.posterior(parents, X, y, weights, sizes, 4, smoothing, samples)
            for parents in structures
        ]
        assert model.predict_proba(samples) == pytest.approx(np.mean(members, axis=0), rel=1e-10)
    voting = fit(AODE(predict_voting=True), X, y, sizes, 4, smoothing, weights)
    votes = np.eye(4)[np.argmax(members, axis=2)].mean(axis=0)
    assert voting.predict_proba(samples) == pytest.approx(votes)


@every_model
def test_the_contract_is_kept_and_numbers_are_told_to_discretize(kind):
    [finding] = (f for f in contract.check(kind) if f.verdict is not contract.Verdict.PASSED)
    assert (finding.clause, finding.verdict) == ("numeric features", contract.Verdict.DECLINED)
    assert "--discretize" in finding.reason


@pytest.mark.parametrize("kind", [TAN, KDB, AODE])
def test_a_weight_is_as_good_as_copies_of_the_row(kind):
    X, y, sizes = drawn(1)
    copies = np.arange(len(y)) % 3 * (1 + 3 * (y == 0))
    weighted = fit(kind(), X, y, sizes, 4, Smoothing.CESTNIK, copies)
    copied = fit(kind(), X.repeat(copies, axis=1), y.repeat(copies), sizes, 4, Smoothing.CESTNIK)
    assert weighted.predict_proba(X) == pytest.approx(copied.predict_proba(X))


@every_model
def test_rows_of_no_weight_leave_no_trace(kind):
    X, y, sizes = drawn(2)
    kept = np.arange(len(y)) % 4 > 0
    weighted = fit(kind(), np.where(kept, X, np.nan), y, sizes, weights=kept)
    alone = fit(kind(), X[:, kept], y[kept], sizes)
    assert weighted.predict_proba(X) == pytest.approx(alone.predict_proba(X))


@every_model
def test_missing_is_one_more_state_and_states_may_be_any_integers(kind):
    X, y, sizes = drawn(3)
    respelled = np.where(sizes[:, None] - 1 == X, np.nan, X * 2.0**40 - 7)
    states = [np.arange(size - 1)[::-1] * 2**40 - 7 for size in sizes]
    expected = fit(kind(), X, y, sizes).predict_proba(X)
    assert (fit(kind(), respelled, y, states).predict_proba(respelled) == expected).all()


@pytest.mark.parametrize("unknown", [np.nan, np.inf, -1, -5, 0.5, 99, 2**32])
def test_an_unknown_value_gives_no_evidence(unknown):
    X, y, sizes = drawn(4)
    samples = np.vstack([np.full(len(y), unknown), X[1:]])
    without = fit(KDB(0), X[1:], y, sizes[1:]).predict_proba(X[1:])
    assert fit(KDB(0), X, y, sizes).predict_proba(samples) == pytest.approx(without)
    under_it = fit(AODE(), X, y, sizes).models[0].predict_proba(samples)
    assert under_it[0] == pytest.approx((np.bincount(y, minlength=4) + 1) / (len(y) + 4))


@every_model
def test_without_smoothing_an_impossible_sample_goes_to_a_class_that_occurred(kind):
    X, y = np.tile([0, 1], (3, 10)), np.tile([1, 2], 10)
    model = fit(kind(), X, y, [3] * 3, 3, Smoothing.NONE)
    probabilities = model.predict_proba(np.indices((3, 3, 3)).reshape(3, -1))
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert not probabilities[:, 0].any()
    assert model.predict([[0, 1]] * 3).tolist() == [1, 2]


@every_model
@pytest.mark.parametrize("rows", [1, 2, 4])
def test_one_feature_and_a_few_rows_are_enough(kind, rows):
    model = fit(kind(), [[1] * rows], [2] * rows, [2])
    assert model.predict([[1]]).tolist() == [2]
    assert model.predict_proba(np.empty((1, 0))).shape == (0, 4)


def test_many_features_do_not_underflow():
    random = np.random.default_rng(0)
    y = np.arange(20) % 2
    X = random.integers(8, size=(600, 20)) + 2 * y
    assert fit(KDB(0), X, y, [10] * 600, 2).score(X, y) == 1


def test_equal_links_go_to_the_lowest_features_from_any_root():
    X, y = np.tile([0, 1, 1, 0, 1, 0, 0], (4, 3)), np.arange(21) % 2
    assert fit(TAN(), X, y, [2] * 4).getModel()["f0"] == ["f1", "f2", "f3"]
    network = fit(TAN(parent=2), X, y, [2] * 4).getModel()
    assert (network["f2"], network["f0"]) == (["f0"], ["f1", "f3"])


def test_descriptions_give_the_networks_and_their_tables():
    X, y = [[0, 0, 1, 1], [0, 2, 1, 1]], [0, 0, 0, 1]
    model = fit(TAN(parent=0), X, y, [2, 3], 2, Smoothing.NONE)
    assert model.topological_order() == ["y", "f0", "f1"]
    lines = model.dump_cpt().splitlines()
    assert lines[:2] == ["P(y): 0.750000 0.250000", "P(f0=0 | y): 0.666667 0.000000"]
    assert lines[5] == "P(f1=2 | f0=0, y): 0.500000 0.333333"
    dot = fit(AODE(), X, y, [2, 3], 2).graph()
    assert {"m0n1 -> m0n2;", "m1n2 -> m1n1;"} <= set(dot)
    assert sum("->" in line for line in dot) == 6


def test_boosting_warns_when_no_member_earns_a_vote():
    y = np.arange(100) % 4
    model = fit(BoostAODE(), [np.zeros(100)], y, [1])
    assert model.getStatus() == Status.WARNING
    assert "every class ties" in model.getNotes()[0]


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (TAN, "parent", -2),
        (KDB, "k", 1.5),
        (KDB, "theta", float("nan")),
        (KDB, "theta", "0.1"),
        (AODE, "predict_voting", "yes"),
        (BoostAODE, "select_features", "CFS"),
        (BoostAODE, "maxTolerance", 2),
        (BoostAODE, "bisection", False),
        (BoostAODE, "rounds", 5),
    ],
)
def test_a_setting_that_cannot_be_honoured_is_refused_by_name(kind, name, value):
    with pytest.raises(InputError, match=name):
        kind().setHyperparameters({name: value})


def test_boosting_accepts_the_platforms_defaults_spelled_out():
    model = BoostAODE()
    model.setHyperparameters(json.loads('{"order": "desc", "maxTolerance": 3, "bisection": true}'))
    assert model.getHyperparameters() == BoostAODE().getHyperparameters()


def test_a_root_that_is_no_feature_is_refused():
    with pytest.raises(InputError, match="parent is 5, but the features are 0 to 4"):
        fit(TAN(parent=5), *drawn(0))


@pytest.mark.parametrize(
    ("model", "sizes"),
    [
        (TAN(), [20_000] * 2),
        (TAN(), [2] * 10_001),
        (KDB(400, theta=-1), [10] * 400),
        (AODE(), [100] * 100),
    ],
)
def test_tables_past_the_limit_are_refused_before_they_are_made(model, sizes):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="more than the limit"):
            fit(model, np.zeros((len(sizes), 2), int), [0, 1], sizes)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
