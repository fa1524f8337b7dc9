"""Shapley values on both faces and in `predict --reasons`; trees in words and in a notebook."""

import csv
import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from click.testing import CliRunner
from scipy import sparse
from scipy.special import softmax

from platform_plugins import AdaBoost, DecisionTree, load
from platform_plugins.cli import main
from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Statistic
from platform_plugins.core.settings import Settings
from platform_plugins.errors import InputError
from platform_plugins.sklearn import AdaBoostClassifier, DecisionTreeClassifier
from tests.core.drawn import drawn_forest
from tests.export.samples import customers, each_model
from tests.models.fitting import both_models, fit, noisy_rows

FORMAT_1 = Path(__file__).parents[1] / "storage/fixtures/format-1-platform-AdaBoost.npz"


@each_model
def test_a_frames_values_add_up_on_its_own_columns(make):
    frame, y = customers(0)
    model = make().fit(frame.assign(constant=1.0), y)
    new = frame.replace("Oslo", "Lima").assign(constant=2.0)
    values = model.shap_values(new)
    assert values.shape == (len(y), 8, 3)
    assert not values[:, 6].any()
    sums = values.sum(axis=1)
    sums = softmax(sums, axis=1) if isinstance(model._fitted().forest, Blend) else sums
    assert np.abs(sums - model.predict_proba(new)).max() < 1e-12


@both_models
def test_the_base_value_of_a_tree_or_of_stumps_is_the_training_rows_mean(Model):
    X, y = noisy_rows()
    model = fit(Model(), X, y)
    assert np.allclose(model.shap_values(X)[:, -1], model.predict_proba(X).mean(axis=0), atol=1e-7)


def test_a_sparse_matrix_has_the_dense_ones_values():
    X, y = noisy_rows()
    model = AdaBoostClassifier(base_max_depth=3).fit(X.T, y)
    assert np.array_equal(model.shap_values(sparse.csr_array(X.T)), model.shap_values(X.T))


def test_a_model_of_format_1_is_drawn_without_row_shares_and_has_no_values():
    model = load(FORMAT_1)
    assert "of rows" not in "".join(model.graph()) + model._repr_html_()
    with pytest.raises(InputError, match="format 1"):
        model.shap_values(np.zeros((len(model.features), 1)))


def predicted(model, frame, count, tmp_path):
    model.save(tmp_path / "model")
    frame.to_csv(tmp_path / "new.csv", index=False)
    arguments = ["predict", str(tmp_path / "model"), str(tmp_path / "new.csv"), "--reasons", count]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return list(csv.reader(io.StringIO(result.stdout)))


@each_model
def test_reasons_are_the_largest_pushes_on_the_predicted_class(make, tmp_path):
    frame, y = customers(0)
    model = make().fit(frame, y == "mid")
    header, *rows = predicted(model, frame, "2", tmp_path)
    assert header[3:] == ["reason 1", "push 1", "reason 2", "push 2"]
    values = model.shap_values(frame)[:, :-1]
    is_blend = isinstance(model._fitted().forest, Blend)
    pushes = values[..., 1] - values[..., 0] if is_blend else values[..., 1]
    for row, towards_true in zip(rows, pushes, strict=True):
        order = np.argsort(-np.abs(towards_true))[:2]
        assert [reason.split()[0] for reason in row[3::2]] == list(frame.columns[order])
        expected = towards_true[order] * (1 if row[0] == "True" else -1)
        assert list(map(float, row[4::2])) == pytest.approx(expected, rel=1e-3)


def test_reasons_are_in_the_users_words_and_stay_text(tmp_path):
    days = pd.to_datetime(["2024-01-01 00:00", "2024-03-01 08:30"])
    frame = pd.DataFrame({"=city": ["a,b", "c"] * 4, "day": days.repeat(4), "idle": 0.0})
    model = DecisionTreeClassifier().fit(frame, [0, 0, 0, 0, 0, 1, 0, 1])
    new = frame[4:7].assign(**{"=city": ["a,b", "x", None]})
    header, *rows = predicted(model, new, "9", tmp_path)
    assert header[-1] == "push 3"
    for row, city in zip(rows, ["= a,b", "is new", "is missing"], strict=True):
        assert sorted(row[3::2]) == ["", f"'=city {city}", "day = 2024-03-01 08:30"]


def test_missing_is_mentioned_only_for_columns_that_had_gaps():
    numbers = np.arange(9.0)
    for column, caption in [
        (numbers, "x <= 6.5?"),
        ([np.nan, *numbers[1:]], "x <= 6.5 or missing?"),
    ]:
        model = DecisionTreeClassifier().fit(pd.DataFrame({"x": column}), numbers > 6)
        assert f'"{caption}\\n[100% of rows]"' in "".join(model.graph())


def test_a_huge_blend_is_drawn_in_little_and_names_a_derived_columns_source():
    model = AdaBoostClassifier().fit(pd.DataFrame({"city": list("abcdefgh")}), [0, 1] * 4)
    drawn = drawn_forest(0, [[0], [1.5]], [True, False], 2, [20] * 300, strengths=True)
    drawn.trees["alpha"][123] = 99
    derived = Statistic(0, np.arange(8.0), np.array([1, 2, 1, 1, 1, 1, 1, 2.0]), 0.0)
    fields = drawn.common_fields() | {"feature_count": 1, "statistics": (derived,)}
    blend = Blend(**fields, temperature=1.0, bias=(0.0, 0.0), leader=Settings())
    model._adopt(replace(model._fitted(), voters=blend))
    graph, page = "".join(model.graph()), model._repr_html_()
    assert graph.count("-> vote") == 13
    assert "288 weaker trees" in graph
    assert "The strongest 2 of 300 trees" in page
    for text in (graph, page):
        assert "Tree 124" in text
        assert "city in {a, c, d, e and 2 more} or new?" in text


@both_models
def test_the_platforms_face_draws_itself_once_fitted(Model):
    assert Model()._repr_html_() is None
    states = {"<b>": [], "&": [0, 1]}
    page = Model().fit([[0, 1]], [0, 1], ["<b>"], "&", states)._repr_html_()
    assert "&lt;b&gt; &lt;= 0.5?</span> <small>100% of rows" in page
    assert "&amp; = 1" in page


def test_a_large_tree_draws_only_its_top():
    X, y = noisy_rows(rows=3000, features=8)
    page = fit(DecisionTree(None), X, y)._repr_html_()
    assert 60 < page.count('class="node') <= 127
    assert "Three dots" in page


def test_an_estimator_draws_itself_under_scikit_learns_box():
    model = AdaBoostClassifier()
    assert "pp-trees" not in model._repr_mimebundle_()["text/html"]
    page = model.fit([[0], [1]], [0, 1])._repr_mimebundle_()["text/html"]
    assert page.index("AdaBoostClassifier") < page.index("x0 &lt;= 0.5?")
    with sklearn.config_context(display="text"):
        assert list(model._repr_mimebundle_()) == ["text/plain"]


def test_a_boosted_base_model_has_no_trees_to_draw_or_explain():
    X, y = noisy_rows()
    model = fit(AdaBoost(2, base_model="TAN"), X, y, categorical=True)
    assert model._repr_html_() is None
    for method in (lambda: model.shap_values(X), model.to_onnx):
        with pytest.raises(InputError, match="boosts TAN"):
            method()
