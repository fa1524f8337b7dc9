"""ONNX Runtime gives an exported model's own labels and probabilities."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pandas as pd
import pytest
from click.testing import CliRunner

from platform_plugins import AdaBoost, AdaBoostAuto, DecisionTree, Smoothing, load
from platform_plugins.cli import main
from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Statistic, Tree
from platform_plugins.core.settings import Settings
from platform_plugins.sklearn import (
    AdaBoostClassifier,
)
from tests.core.drawn import drawn_forest
from tests.core.test_prediction_equals_its_twin import COLUMNS, awkward_samples
from tests.export.samples import MODELS, customers, each_model
from tests.models.fitting import fit, noisy_rows

onnxruntime = pytest.importorskip("onnxruntime")


def session(exported):
    onnx.checker.check_model(exported, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2  # so that the votes may be added in another order
    return onnxruntime.InferenceSession(exported.SerializeToString(), options)


def assert_agrees(exported, feed, labels, probabilities):
    found = session(exported).run(["label", "probabilities"], feed)
    assert found[0].tolist() == np.asarray(labels).tolist()
    assert found[1].shape == probabilities.shape
    assert np.abs(found[1] - probabilities).max(initial=0) < 1e-12


def assert_same(model, X, feed):
    assert_agrees(model.to_onnx(), feed, model.predict(X), model.predict_proba(X))


def by_column(frame):
    feed = {}
    for name, column in frame.items():
        if column.dtype.kind == "M":
            column = (column - pd.Timestamp(0)).dt.total_seconds()
        is_text = column.dtype == object or column.dtype == "str"
        feed[name] = column.fillna("").to_numpy(object) if is_text else column.to_numpy(float)
    return feed


@each_model
def test_a_frame_with_strings_gaps_dates_and_new_categories(make):
    model, (new, _) = make().fit(*customers(0)), customers(1)
    new.loc[::5, "city"], new.loc[1::20, "city"] = "Lima", "Ma\u0301laga"
    new.loc[::7, "extras"] = None
    new["floor"] = pd.Categorical(new["floor"].to_numpy(float) + (new.index % 6 == 0))
    new.loc[::11, "floor"] = np.nan
    new.loc[::2, "joined"] += pd.Timedelta(hours=12)  # where the thresholds lie
    for rows in (0, 1, len(new)):
        assert_agrees(
            model.to_onnx(),
            by_column(new[:rows]),
            model.predict(new)[:rows],
            model.predict_proba(new)[:rows],
        )
    kinds = [(given.name, given.type) for given in session(model.to_onnx()).get_inputs()]
    assert kinds == [
        (n, f"tensor({'string' if n in ('city', 'extras') else 'double'})") for n in new
    ]


@each_model
@pytest.mark.parametrize("labels", [[5, -2, 9], [False, True, True], [1.0, 2.0, 3.0]])
def test_an_array_with_values_on_and_beside_every_threshold(make, labels):
    X = np.random.default_rng(0).normal(size=(300, 3))
    model = make().fit(X, np.take(labels, (X[:, 0] * X[:, 1] > 0) + (X[:, 2] > 1) * 1))
    new = awkward_samples(model._fitted().forest, X.T, 3000).T.copy()
    assert_same(model, new, {"X": new})
    assert session(model.to_onnx()).run(None, {"X": new})[0].dtype == model.classes_.dtype


def test_an_array_of_text_and_numbers_is_one_matrix_of_text():
    frame, y = customers(0)
    X = frame[["größe", "extras"]].to_numpy(object)
    model = MODELS["boosted"]().fit(X, y)
    assert_same(model, X, {"X": np.where(pd.isna(X), "", X.astype(str)).astype(object)})


@pytest.mark.parametrize("model", [DecisionTree(4), AdaBoost(), AdaBoostAuto(8)], ids=type)
def test_the_platforms_face_takes_samples_by_features(model):
    X, y = noisy_rows()
    fit(model, X, y, smoothing=Smoothing.LAPLACE)
    assert_same(model, X, {"X": X.T.astype(float)})


def exported_with(forest):
    """As the model of a plain array."""
    rows = np.zeros((len(forest.trained), forest.feature_count))
    model = AdaBoostClassifier(n_estimators=1).fit(rows + np.eye(*rows.shape), range(len(rows)))
    model._adopt(replace(model._fitted(), voters=forest))
    return model.to_onnx()


@pytest.mark.parametrize("kind", ["tree", "stub", "ties", "silent", "blend"])
@pytest.mark.parametrize("columns", [COLUMNS, [([*range(40)], True)]], ids=["mixed", "categories"])
def test_forests_of_every_shape(kind, columns):
    values, categorical = zip(*columns, strict=True)
    sizes = {"tree": [300], "stub": [0]}.get(kind, [0, 1, 2, 5, 60] * 20)
    forest = drawn_forest(0, values, categorical, 3, sizes, strengths=kind == "blend")
    X = awkward_samples(forest, [np.array(tested, float) for tested in values], 1500)
    if kind in ("tree", "stub"):
        forest = Tree(**forest.common_fields())
    elif kind == "blend":
        derived = Statistic(0, np.array([0, 2, 253, np.nan]), np.array([1.0, -0.3, 0.2, 2]), 0.7)
        forest.nodes["feature"][forest.nodes["depth"] * (forest.nodes["feature"] >= 0) == 1] = len(
            X
        )
        fields = forest.common_fields() | {"statistics": (derived,)}
        forest = Blend(**fields, temperature=3.3, bias=(0.5, -1.0, 0.0), leader=Settings())
    else:
        forest.trees["alpha"] = np.resize([0.1, 0.2, 0.3], len(sizes)) * (kind == "ties")
        top = np.sort(forest.probabilities(X))
        assert (top[:, -1] == top[:, -2]).any()
    feed = {"X": X.T.copy()}
    assert_agrees(exported_with(forest), feed, forest.classes(X), forest.probabilities(X))


@each_model
def test_a_class_without_weight_is_never_predicted(make):
    frame, y = customers(0)
    model = make().fit(frame, y, sample_weight=y != "high")
    assert_same(model, frame, by_column(frame))


def test_columns_keep_their_names_unless_an_output_has_one():
    names = ["label", "label_", "", "Concat_4", "constant_0"]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 5)), columns=names)
    model = MODELS["tree"]().fit(frame, frame.sum(axis=1) > 0)
    inputs = ["label__", "label_", "_", *names[3:]]
    assert_same(model, frame, by_column(frame.set_axis(inputs, axis=1)))


@pytest.mark.parametrize(
    ("values", "texts"),
    [([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]), ([b"a", b"b"], "ab"), ([1, "b"], "1b")],
)
def test_categories_that_no_double_holds_travel_as_text(values, texts):
    frame = pd.DataFrame({"id": pd.Categorical(values * 5)})
    model = MODELS["tree"]().fit(frame, [0, 1] * 5)
    assert_same(model, frame, {"id": np.array([*texts] * 5, object)})


def export(*arguments):
    return CliRunner().invoke(main, ["export", *arguments], catch_exceptions=False)


def test_the_command_exports_what_train_saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, y = customers(0)
    frame = frame.astype({"floor": int})
    frame.assign(risk=y).to_csv("customers.csv", index=False)
    CliRunner().invoke(main, ["train", "customers.csv", "-m", "AdaBoost", "-o", "risk.model"])
    assert "joined (double: seconds since 1970, UTC)" in export("risk.model").output
    model = load("risk.model")
    expected = model.predict(frame), model.predict_proba(frame)
    assert_agrees(onnx.load("risk.onnx"), by_column(frame), *expected)

    assert "would overwrite" in export("risk.model", "-o", "risk.model").output
    monkeypatch.delitem(sys.modules, "platform_plugins.export.graph")
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "pip install 'platform-plugins[onnx]'" in export("risk.model", "-o", "new.onnx").output
    assert not Path("new.onnx").exists()
