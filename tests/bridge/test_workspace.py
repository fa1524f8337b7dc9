"""Inside `b_main` a model gets the kinds of features that `run` would give it."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from platform_plugins import Bins, InputError, Smoothing, registry
from platform_plugins.bridge.hosted_model import HostedModel
from platform_plugins.datasets import Catalogue, read_settings
from tests.bridge.test_python_half import lend
from tests.plugins.authoring import Centroids

GOLDEN = Path(__file__).parents[2] / "conformance" / "golden" / "workspace"
HEADER = (
    "@attribute size real\n@attribute colour {red,green,blue}\n@attribute kind {a,b,c}\n@data\n"
)
ROWS = [(0.5, "red", "a"), (1.5, "blue", "b"), (2.5, "green", "c")]


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_workspace(folder, datasets, header=HEADER):
    """`datasets` maps each name to its numeric features and its rows."""
    (folder / "datasets").mkdir()
    catalogue = "".join(f"{name};kind;{numeric}\n" for name, (numeric, _) in datasets.items())
    (folder / "datasets" / "all.txt").write_text(catalogue)
    for name, (_, rows) in datasets.items():
        lines = "".join(",".join(map(str, row)) + "\n" for row in rows)
        (folder / "datasets" / f"{name}.arff").write_text(f"@relation r\n{header}{lines}")


def hosted_fit(model, X, y, states=None, features=("size", "colour")):
    """As `b_main` does it: float32 and no states, unless it has discretized."""
    hosted, X = HostedModel(model), np.array(X, np.int32 if states else np.float32)
    hosted.fit(lend(X), lend(np.array(y, np.int32)), list(features), "kind", states or {}, 0, None)
    return hosted


@pytest.mark.parametrize(("name", "model"), [("mixed4", "AdaBoost"), ("nominal3", "TAN")])
def test_the_model_is_the_one_that_run_fits(tmp_path, name, model):
    shutil.copytree(GOLDEN / "datasets", tmp_path / "datasets")
    data = Catalogue(".", read_settings(".")).load(name, drop_missing=True)
    X, y, create = data.X[:, data.y > 0], data.y[data.y > 0], registry.installed().create
    direct = create(model).fit(X, y, data.features, data.class_name, data.states(), Smoothing(0))
    hosted = hosted_fit(create(model), X, y, features=data.features)
    answer = hosted.predict_proba(lend(data.X.astype(np.float32)))
    assert (answer == direct.predict_proba(data.X)).all()
    assert hosted.getNotes() == direct.getNotes()


def test_categories_and_classes_that_a_fold_lacks_are_still_declared(tmp_path):
    write_workspace(tmp_path, {"only": ("[0]", ROWS)})
    hosted = hosted_fit(Centroids(), [[0.5, 1.5], [0, 1]], [0, 1])
    assert hosted.states == {"size": [], "colour": [0, 1, 2], "kind": [0, 1, 2]}


def test_discretized_features_are_marked_as_bins(tmp_path):
    write_workspace(tmp_path, {"only": ("[0]", ROWS)})
    given = {"size": [0, 1], "colour": [0, 1, 2], "kind": [0, 1, 2]}
    states = hosted_fit(Centroids(), [[0, 1], [0, 1]], [0, 1], given).states
    assert states == given
    assert [name for name in states if isinstance(states[name], Bins)] == ["size"]


@pytest.mark.parametrize(
    ("sizes", "states"), [([0.5, 1.5, 3.5], [0, 1, 2, 3]), ([-7.5, 2, 900], [-7, 2, 900])]
)
def test_numbers_that_the_catalogue_calls_categories_lose_their_fractions(tmp_path, sizes, states):
    rows = [(size, "red", kind) for size, kind in zip(sizes, "abc", strict=True)]
    write_workspace(tmp_path, {"only": ("none", rows)})
    X = np.array([sizes, [0] * 3], np.float32)
    hosted = hosted_fit(registry.installed().create("KDB"), X, [0, 1, 2])
    assert hosted.states["size"] == states
    assert hosted.predict(lend(X)).tolist() == [0, 1, 2]


def test_data_sets_with_one_header_are_told_apart_by_their_rows(tmp_path):
    others = [(0.5, "red", "a"), (1.25, "blue", "b")]
    write_workspace(tmp_path, {"first": ("all", others), "second": ("[0]", ROWS)})
    assert hosted_fit(Centroids(), [[0.5, 1.25], [0, 1]], [0, 1]).states["colour"] == []
    assert hosted_fit(Centroids(), [[0.5, 1.5], [0, 1]], [0, 1]).states["colour"] == [0, 1, 2]


def test_large_codes_do_not_hide_a_data_sets_rows(tmp_path):
    rows = [(-7, "red", "a"), (900, "blue", "b")]
    write_workspace(tmp_path, {"first": ("[0]", [rows[0], ROWS[1]]), "second": ("none", rows)})
    assert hosted_fit(Centroids(), [[-7, 900], [0, 1]], [0, 1]).states["size"] == [-7, 900]


def test_one_table_listed_with_two_sets_of_kinds_is_not_guessed_at(tmp_path):
    write_workspace(tmp_path, {"first": ("all", ROWS), "second": ("[0]", ROWS)})
    with pytest.raises(InputError, match=r"'first' and 'second' .* -d NAME"):
        hosted_fit(Centroids(), [[0.5, 1.5], [0, 1]], [0, 1])


def test_a_name_that_the_platform_cuts_short_is_recognised(tmp_path):
    write_workspace(tmp_path, {"only": ("[0]", ROWS)}, HEADER.replace("colour", "'colour of it'"))
    assert hosted_fit(Centroids(), [[0.5, 1.5], [0, 1]], [0, 1]).states["colour"] == [0, 1, 2]


def test_an_unreadable_data_set_matters_only_when_no_other_is_recognised(tmp_path):
    write_workspace(tmp_path, {"broken": ("all", ROWS), "sound": ("[0]", ROWS)})
    (tmp_path / "datasets" / "broken.arff").unlink()
    assert hosted_fit(Centroids(), [[0.5, 1.5], [0, 1]], [0, 1]).getNotes() == []
    notes = hosted_fit(Centroids(), [[0.5, 1.5]], [0, 1], features=["other"]).getNotes()
    assert "broken.arff" in notes[0]
    assert "every feature is numeric" in notes[1]
