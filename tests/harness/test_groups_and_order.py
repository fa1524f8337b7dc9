"""No fold trains on its test rows' groups, or on their future."""

from pathlib import Path

import numpy as np
import pytest

from platform_plugins import InputError, Smoothing
from platform_plugins.datasets import Dataset
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design, Fold
from platform_plugins.harness.folds import partition
from platform_plugins.harness.search import Search
from tests.harness.toy_plugin import Centroids


@pytest.mark.parametrize("stratified", [True, False])
@pytest.mark.parametrize("seed", range(8))
def test_grouped_folds_test_each_row_once_and_keep_groups_whole(seed, stratified):
    rng = np.random.default_rng(seed)
    groups = 3 * rng.integers(rng.integers(5, 40), size=200, dtype=np.int32)
    y = rng.integers(4, size=200, dtype=np.int32)
    folds = partition(y, 5, seed, stratified, groups)
    assert sorted(np.concatenate([folds.test(fold) for fold in range(5)])) == list(range(200))
    for train, test in ((folds.train(fold), folds.test(fold)) for fold in range(5)):
        assert 0 < len(test) == 200 - len(train)
        assert set(groups[train]).isdisjoint(groups[test])


def test_stratified_groups_share_out_a_rare_class_and_follow_the_seed():
    groups = np.arange(50, dtype=np.int32).repeat(3)
    y = (groups < 5).astype(np.int32)
    y[::3] = 0  # a group's first row does not decide its class
    one, other = (partition(y, 5, seed, True, groups) for seed in (1, 2))
    assert [y[one.test(fold)].sum() for fold in range(5)] == [2] * 5
    assert set(one.test(0)) != set(other.test(0))


@pytest.mark.parametrize("seed", range(20))
def test_ordered_folds_train_on_all_of_the_past_and_nothing_else(seed):
    rng = np.random.default_rng(seed)
    times = rng.permutation(np.arange(5.0 + seed).repeat(rng.choice([1, 2, 90], 5 + seed)))
    folds = partition(np.zeros(len(times), np.int32), 4, seed, True, times=times)
    for fold in range(4):
        earlier = np.flatnonzero(times < times[folds.test(fold)].min())
        assert sorted(folds.train(fold)) == earlier.tolist() != []
    tested = np.concatenate([folds.train(0), *map(folds.test, range(4))])
    assert sorted(tested) == list(range(len(times)))


def test_ordered_folds_are_even_and_can_keep_groups_apart_too():
    rows = np.arange(60, dtype=np.int32)
    folds = partition(rows % 2, 5, 1, True, rows // 4, rows.astype(float))
    assert [len(folds.test(fold)) for fold in range(5)] == [10] * 5
    assert [len(folds.train(fold)) for fold in range(5)] == [8, 20, 28, 40, 48]


@pytest.mark.parametrize(
    ("groups", "times", "message"),
    [
        (np.arange(30) % 4, None, "4 groups are too few"),
        (None, np.arange(30.0) % 5, "5 different times are too few"),
        (np.arange(30) % 5, np.arange(30.0), "nothing to train on"),
    ],
)
def test_impossible_folds_are_named(groups, times, message):
    with pytest.raises(InputError, match=message):
        partition(np.zeros(30, np.int32), 5, 1, True, groups, times)


@pytest.mark.parametrize("structure", ["groups", "order"])
def test_a_searchs_inner_folds_keep_the_structure(lab, monkeypatch, structure):
    rng, folds, fit = np.random.default_rng(0), [], Fold.fit
    by_row = rng.integers(30, size=120, dtype=np.int32)
    X, y = rng.normal(size=(1, 120)), rng.integers(2, size=120, dtype=np.int32)
    dataset = Dataset("d", X, y, ["x"], "y", ["a", "b"], {}, **{structure: by_row})
    monkeypatch.setattr(Fold, "fit", lambda fold, model: folds.append(fold) or fit(fold, model))
    design = Design(3, True, (1,), False, "mdlp", Smoothing.NONE, "accuracy")
    search = Search(ConfiguredModel.with_defaults("Centroids"), [{}], nested=4)
    search.run(design.fold(dataset, 1, 2), design, 1)
    assert len(folds) == 4 + 1
    for train, test in ((by_row[fold.train.rows], by_row[fold.test.rows]) for fold in folds):
        assert train.max() < test.min() if structure == "order" else set(train).isdisjoint(test)


@pytest.mark.parametrize(
    ("options", "splitting"),
    [
        ("--group site", {"kind": "grouped", "column": "site"}),
        ("--order-by x --drop site --seeds 1 2", {"kind": "ordered", "column": "x"}),
        ("--order-by x --group site", {"kind": "ordered", "column": "x", "grouped_by": "site"}),
    ],
)
def test_the_structure_is_recorded_and_reaches_the_model(lab, monkeypatch, options, splitting):
    rows = (f"s{row // 4},{row / 10},{'ab'[row % 2]}" for row in range(120))
    Path("visits.csv").write_text("\n".join(["site,x,class", *rows]))
    told = []
    monkeypatch.setattr(Centroids, "setRowStructure", lambda _, *of: told.append(of), raising=False)
    lab.call(f"run -d visits.csv -m Centroids {options}")
    assert lab.outcome()["Centroids"][0]["splitting"] == splitting
    [path] = Path("results").iterdir()
    assert path.name.startswith(f"results_accuracy-{splitting['kind']}_")
    assert len(told) == 5
    for fit, structure in zip(lab.fits(), told, strict=True):
        for option, by_row in zip(("--group", "--order-by"), structure, strict=True):
            assert len(by_row) == fit["rows"] if option in options else by_row is None
