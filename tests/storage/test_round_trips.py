import datetime as dt
import enum
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from platform_plugins import AdaBoost, AdaBoostAuto, DecisionTree, InputError, Smoothing, load
from platform_plugins.sklearn import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)
from tests.storage.samples import FRAME, LABELS, PLATFORM_DATA, X

FIXTURES = Path(__file__).parent / "fixtures"
FORMAT_1 = json.loads((FIXTURES / "probabilities.json").read_text())


def reloaded(model, folder):
    model.save(folder / "model")
    assert [path.name for path in folder.iterdir()] == ["model"]
    return load(folder / "model")


@pytest.mark.parametrize("model", [AdaBoost(9, 2), AdaBoostAuto(), DecisionTree(4, n_jobs=1)])
def test_the_platforms_face_comes_back_whole(model, tmp_path):
    copy = reloaded(model.fit(*PLATFORM_DATA, Smoothing.LAPLACE), tmp_path)
    assert type(copy) is type(model)
    assert copy.predict_proba(X).tobytes() == model.predict_proba(X).tobytes()
    assert copy.states == model.states
    for method in "getHyperparameters", "getNotes", "getStatus", "show", "graph":
        assert getattr(copy, method)() == getattr(model, method)()


@pytest.mark.parametrize(
    "model",
    [
        AdaBoostClassifier(n_estimators=np.int64(9), class_weight={"a": 2.0}),
        AdaBoostAutoClassifier(categorical_features=["size"]),
        DecisionTreeClassifier(None, class_weight="balanced"),
    ],
)
def test_scikit_learns_face_comes_back_whole(model, tmp_path):
    copy = reloaded(model.fit(FRAME, LABELS), tmp_path)
    assert (type(copy), copy.get_params()) == (type(model), model.get_params())
    assert copy.predict_proba(FRAME).tobytes() == model.predict_proba(FRAME).tobytes()
    assert copy.graph() == model.graph()
    assert vars(copy).keys() == vars(model).keys()


@pytest.mark.parametrize(
    "values",
    [
        np.array([3, 1], np.uint8),
        np.array([2, 1], np.float32),
        np.array([True, False]),
        np.array(["é", "long"], "U9"),
        np.array([b"\xff", b"a"]),
        np.array([5, 3], "M8[ns]"),
        np.array([5, 3], "m8[D]"),
        [2**80, 1],
        ["1", 1],
        ["\ud800", '"'],
        [np.str_("a"), np.int16(2)],
        [Decimal("1.10"), UUID(int=1)],
        [(1, (np.inf, "a")), dt.time(1, 2)],
        [dt.date(2001, 1, 1), dt.timedelta(1, 2, 3)],
        [dt.datetime(2001, 1, 1, tzinfo=ZoneInfo("Europe/Madrid")), "a"],
        [pd.Timestamp(1, tz="UTC"), pd.Timedelta(1)],
        [pd.Interval(0.5, 1), pd.Period("2001-02")],
    ],
    ids=ascii,
)
def test_labels_and_categories_keep_their_types(values, tmp_path):
    y = np.fromiter(values, object) if isinstance(values, list) else values
    model = DecisionTreeClassifier(categorical_features="all").fit(y[:, None], y)
    copy = reloaded(model, tmp_path)
    assert copy.classes_.dtype == model.classes_.dtype
    assert list(map(repr, copy.predict(y[:, None]))) == list(map(repr, y))


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostAutoClassifier])
def test_a_member_comes_back_as_a_tree_of_its_own(kind, tmp_path):
    X = np.random.default_rng(0).normal(size=(100, 3))
    members = kind().fit(X, X.sum(axis=1) > 0).estimators_
    for member in members[:: max(len(members) // 10, 1)]:
        assert (reloaded(member, tmp_path).predict_proba(X) == member.predict_proba(X)).all()


def test_what_cannot_be_saved_is_named_and_the_old_file_stays(tmp_path):
    class Mine(AdaBoostClassifier):
        pass

    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(InputError, match="cannot hold a Size"):
        AdaBoostClassifier().fit([[0], [1]], list(enum.Enum("Size", "S L"))).save(path)
    with pytest.raises(InputError, match="a Mine cannot be saved"):
        Mine().fit(FRAME, LABELS).save(path)
    with pytest.raises(InputError, match="has not been fitted"):
        AdaBoost().save(path)
    assert path.read_text() == "old"


def test_every_model_that_training_can_give_passes_validation(tmp_path):
    rng = np.random.default_rng(0)
    for trial in range(150):
        rows = rng.integers(1, 60)
        table = rng.choice([0, 1, 2, 0.5, np.nan, np.inf, -np.inf], (rows, 3))
        y, weights = rng.integers(0, rng.integers(1, 6), rows), 10.0 ** rng.integers(-200, 1, rows)
        model = (
            DecisionTreeClassifier(None)
            if trial % 3
            else AdaBoostClassifier(n_estimators=60, base_max_depth=2)
        )
        model.set_params(categorical_features=[0]).fit(table, y, weights if trial % 2 else None)
        copy = reloaded(model, tmp_path)
        assert_array_equal(copy.predict_proba(table), model.predict_proba(table))


@pytest.mark.parametrize("name", FORMAT_1)
def test_files_of_format_1_still_open_and_can_be_saved_again(name, tmp_path):
    table, model = X if "platform" in name else FRAME, load(FIXTURES / f"format-1-{name}.npz")
    for each in model, reloaded(model, tmp_path):
        assert each.predict_proba(table).tolist() == FORMAT_1[name]
        assert np.isnan(each._fitted().forest.nodes["rows"]).all()
        assert each.graph()


def test_the_platforms_face_loads_without_scikit_learn():
    code = (
        "import sys, platform_plugins; assert 'msgspec' not in sys.modules;"
        "platform_plugins.load(sys.argv[1]); assert not {'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code, FIXTURES / "format-1-platform.npz"], check=True)
