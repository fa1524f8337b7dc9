import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from platform_plugins import AdaBoost, load
from platform_plugins.cli import main, train_command
from platform_plugins.sklearn import AdaBoostAutoClassifier, AdaBoostClassifier
from tests.storage.samples import FRAME, LABELS, PLATFORM_DATA, X


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.assign(fruit=LABELS).to_csv("fruit.csv", index=False)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def rows_of(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def assert_predicts(path, labels, probabilities):
    _, *rows = rows_of(run("predict", "model", path).stdout)
    assert [row[0] for row in rows] == list(map(str, labels))
    assert [list(map(float, row[1:])) for row in rows] == probabilities.tolist()


def test_training_tunes_by_default_and_gives_an_estimator():
    run("train", "fruit.csv", "-o", "model")
    model, table = load("model"), FRAME.astype({"ripe": str})
    assert type(model) is AdaBoostAutoClassifier
    assert_predicts("fruit.csv", model.predict(table), model.predict_proba(table))


@pytest.mark.parametrize(("patience", "stages_shown"), [(-1, True), (3600, False)])
def test_training_gives_its_scores_and_shows_progress_if_long(patience, stages_shown, monkeypatch):
    monkeypatch.setattr(train_command, "_PATIENCE", patience)
    told = run("train", "iris", "-o", "model").stderr
    assert f"log loss {load('model').best_score_:.4f}" in told
    assert "Guessing the commonest class: 0.3333 and 1.0986" in told
    assert ("Round 16; the least log loss" in told) == stages_shown


@pytest.mark.parametrize(
    ("rows", "fits"),
    [
        ("1,2\n2,0\n", True),
        ("1,2,a\n2,0,b\n", True),
        ("1,2,?\n2,0,?\n", True),
        ("77,1,2\n78,2,0\n", False),
        ("77,1,2,a\n78,2,0,b\n", False),
    ],
)
def test_columns_without_a_header_must_be_those_of_training(rows, fits):
    Path("old.data").write_text("1,2,a\n2,1,b\n3,5,a\n4,0,b\n1,3,a\n5,1,b\n")
    Path("new.data").write_text(rows)
    run("train", "old.data", "-m", "DecisionTree", "-o", "model")
    result = run("predict", "model", "new.data", status=int(not fits))
    if fits:
        assert [row[0] for row in rows_of(result.stdout)[1:]] == ["a", "b"]
    else:
        assert "neither a feature nor the classes" in result.stderr


def test_the_command_trains_what_python_does_and_matches_columns_by_name():
    FRAME.assign(fruit=LABELS).iloc[::-1, ::-1].to_csv("turned.csv", index=False)
    options = "-m", "AdaBoost", "--target", "fruit", "--hyperparameters", '{"n_estimators": 7}'
    run("train", "turned.csv", "-o", "model", *options)
    twin = AdaBoostClassifier(n_estimators=7).fit(FRAME.iloc[:, ::-1], LABELS)
    new = FRAME.replace("red", "mauve")
    new.assign(other=1).to_csv("new.csv", index=False)
    new = new.iloc[:, ::-1]
    expected = twin.predict_proba(new)
    _, *rows = rows_of(run("predict", "model", "new.csv").stdout)
    np.testing.assert_allclose([list(map(float, row[1:])) for row in rows], expected)
    assert "mauve" in run("predict", "model", "new.csv", "-o", "out.csv").stderr
    assert rows_of(Path("out.csv").read_text()) == [["fruit", "P(a)", "P(b)", "P(c)"], *rows]


@pytest.mark.parametrize("spelling", [str, lambda flag: str(flag).lower(), int])
def test_a_model_saved_from_a_frame_reads_files(spelling):
    model = AdaBoostClassifier(n_estimators=30, base_max_depth=2).fit(FRAME, LABELS)
    model.save("model")
    FRAME.assign(ripe=FRAME["ripe"].map(spelling)).to_csv("new.csv", index=False)
    assert model.feature_importances_.all()
    assert_predicts("new.csv", model.predict(FRAME), model.predict_proba(FRAME))


def test_a_model_saved_from_the_platforms_face_reads_codes():
    model = AdaBoost().fit(*PLATFORM_DATA)
    model.save("model")
    pd.DataFrame(X.T, columns=["code", "size"]).to_csv("new.csv", index=False)
    assert_predicts("new.csv", model.predict(X), model.predict_proba(X))


def test_labels_are_never_formulas_and_ordinary_ones_are_kept():
    kept = ["-1", "+1", "-2.5e3", "+", "-", "<=50K", 'a,"b"', "a;=b", "two\nlines"]
    defused = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "\t=1"]
    table = pd.DataFrame({"x": range(14)})
    y = pd.Series(kept + defused, name="=target")
    AdaBoostClassifier(base_max_depth=14).fit(table, y).save("model")
    table.to_csv("new.csv", index=False)
    first_cells = [row[0] for row in rows_of(run("predict", "model", "new.csv").stdout)]
    assert first_cells == ["'=target", *kept, *(f"'{label}" for label in defused)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train fruit.csv -o fruit.csv", "would overwrite"),
        ("train fruit.csv -o model -m RandomForest", "can be saved are"),
        ('train fruit.csv -o model --hyperparameters {"depth":1}', "no hyperparameter 'depth'"),
        ("train absent.csv -o model", "absent.csv"),
        ("predict model fruit.csv -o model", "would overwrite"),
        ("predict model fruit.csv -o ./fruit.csv", "would overwrite"),
        ("predict fruit.csv model", "not a saved model"),
        ("predict model narrow.csv", "no column 'size'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_lost(arguments, message):
    run("train", "fruit.csv", "-o", "model", "-m", "DecisionTree")
    FRAME.drop(columns="size").to_csv("narrow.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run(*arguments.split(), status=1).stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
