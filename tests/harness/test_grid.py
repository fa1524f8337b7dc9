"""`grid`: nested cross-validation between b_grid's two files."""

import json
from pathlib import Path
from statistics import fmean

import pytest

from platform_plugins.cli.options import DesignChoice
from platform_plugins.datasets import Catalogue, WorkspaceSettings
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.folds import partition
from platform_plugins.harness.scores import SCORES
from platform_plugins.harness.search import Search
from tests.harness.toy_plugin import Staged

GRID = "grid -m Staged -d three.csv -f 3 --nested 2"
LINES = [{"sharpness": [1, 4], "n_estimators": [9, 1, 2]}, {"sharpness": [0.5]}]
COMBINATIONS = [{"sharpness": s, "n_estimators": n} for s in (1, 4) for n in (9, 1, 2)]
COMBINATIONS.append({"sharpness": 0.5})


def write_grid(content):
    Path("grid").mkdir(exist_ok=True)
    Path("grid/grid_Staged_input.json").write_text(json.dumps(content))


def read_output(suffix=""):
    return json.loads(Path(f"grid/grid_Staged_output{suffix}.json").read_text())


def plain_search(score_name, best):
    """One fit for each combination: the outer scores, the choices, and the overall choice."""
    dataset = Catalogue(".", WorkspaceSettings()).load("three.csv")
    design = DesignChoice(None, None, None, 3, (), None, None).design(WorkspaceSettings())

    def score(combination, train, test):
        model = design.prepare(dataset, train, test).fit(Staged(**combination))
        return SCORES[score_name].compute(dataset.y[test], model.predict_proba(dataset.X[:, test]))

    outer, scores, choices, tables = partition(dataset.y, 3, 271, True), [], [], []
    for train, test in ((outer.train(f), outer.test(f)) for f in range(3)):
        inner = partition(dataset.y[train], 2, 271, True)
        splits = [(train[inner.train(f)], train[inner.test(f)]) for f in range(2)]
        tables.append([fmean(score(c, *split) for split in splits) for c in COMBINATIONS])
        choices.append(COMBINATIONS[tables[-1].index(best(tables[-1]))])
        scores.append(score(choices[-1], train, test))
    overall = list(map(fmean, zip(*tables, strict=True)))
    return scores, choices, COMBINATIONS[overall.index(best(overall))]


@pytest.mark.parametrize(("score", "best"), [("accuracy", max), ("log-loss", min)])
def test_staged_search_equals_a_plain_one_with_fewer_fits(lab, score, best):
    write_grid({"all": [{"sharpness": [7]}], "three": LINES})
    lab.call(f"{GRID} --score {score}")
    assert len(lab.fits()) == 3 * (2 * 3 + 1)  # outer x (inner x families + refit)
    entry = read_output()["results"]["three"]
    scores, choices, overall = plain_search(score, best)
    assert entry["score"] == pytest.approx(fmean(scores))
    assert entry["chosen_by_fold"] == choices
    assert entry["hyperparameters"] == overall
    assert entry["grid"] == LINES


@pytest.mark.parametrize("depth", [1, 9])  # deep trees are perfect at once, and stop early
def test_adaboosts_stages_score_as_separate_fits_would(lab, depth):
    design = DesignChoice(None, None, None, 3, (), "log-loss", None).design(WorkspaceSettings())
    fold = design.fold(Catalogue(".", WorkspaceSettings()).load("three.csv"), 1, 0)
    model = ConfiguredModel.with_defaults("AdaBoost").set({"base_max_depth": depth})
    grid = [{"n_estimators": rounds} for rounds in (30, 1, 7, 7)]
    apart = [Search(model, [one], 3).run(fold, design, 1).inner_scores[0] for one in grid]
    assert Search(model, grid, 3).run(fold, design, 1).inner_scores == apart


@pytest.mark.parametrize("score", ["accuracy", "log-loss"])
def test_very_many_classes_are_scored_a_block_of_rows_at_a_time(lab, score, monkeypatch):
    Path("many.csv").write_text("x,class\n" + "".join(f"{n % 7},c{n % 300}\n" for n in range(2400)))
    design = DesignChoice(None, None, None, 2, (), score, None).design(WorkspaceSettings())
    fold = design.fold(Catalogue(".", WorkspaceSettings()).load("many.csv"), 1, 0)
    grid = [{"n_estimators": 1}, {"n_estimators": 4}]
    search = Search(ConfiguredModel.with_defaults("AdaBoost"), grid, 2)
    whole = search.run(fold, design, 1).inner_scores

    def limited(model, X):
        assert X.shape[1] <= 300
        return model.computeProbabilities(X)

    monkeypatch.setattr("platform_plugins.harness.scores._CELLS_AT_ONCE", 300 * 300)
    monkeypatch.setattr("platform_plugins.AdaBoost.predict_proba", limited)
    monkeypatch.setattr("platform_plugins.AdaBoost.staged_predict_proba", None)
    assert search.run(fold, design, 1).inner_scores == whole


def test_the_output_has_b_grids_keys_and_serves_as_a_hyper_file(lab):
    write_grid({"all": LINES})
    lab.call("grid search -m Staged -d two.csv -s 1 2 --discretize")
    output = read_output()
    settings = {"model": "PluginStaged", "score": "accuracy", "discretize": True, "nested": 5}
    assert output.items() >= (settings | {"stratified": True, "n_folds": 5}).items()
    assert output["seeds"] == [1, 2]
    assert all(isinstance(output[key], str) for key in ("date", "platform", "duration"))
    chosen = output["results"]["two"]["hyperparameters"]
    assert json.dumps(chosen) in lab.call("grid report -m Staged").stdout
    assert json.dumps(LINES[0]) in lab.call("grid dump -m Staged").stdout
    lab.call("run -m Staged -d two.csv --hyper-file grid/grid_Staged_output.json")
    assert lab.outcome()["Staged"][0]["hyperparameters"].items() >= chosen.items()


def test_earlier_output_is_extended_or_moved_aside_but_never_lost(lab):
    write_grid({"all": LINES})
    both = "grid -m Staged --datasets three.csv two.csv -f 2 --nested 2"
    lab.call(f"{both} --continue three.csv --only")
    assert list(read_output()["results"]) == ["three"]
    lab.call(f'{both} --exclude ["three.csv"]')
    earlier = read_output()
    assert list(earlier["results"]) == ["three", "two"]
    assert "grid_Staged_output.1.json" in lab.call(f"{both} --continue two.csv -s 5").stderr
    assert read_output(".1") == earlier
    assert list(read_output()["results"]) == ["two"]


def test_a_data_set_without_a_grid_fails_alone(lab):
    write_grid({"two": LINES})
    output = lab.call("grid -m Staged --datasets three.csv two.csv", status=1)
    assert "no grid for three" in output.stderr
    assert list(read_output()["results"]) == ["two"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"all": [{"n_estimators": [0, 5]}]}, "at least 1"),
        ({"all": [{"depth": [1]}]}, "no hyperparameter 'depth'"),
        ({"all": [{"sharpness": []}]}, "empty list"),
        ({"all": []}, "empty list"),
        ({"all": [{"sharpness": 1}]}, "Expected `array`"),
        ({"all": [{key: list(range(100)) for key in "abcdefgh"}]}, "more than the limit"),
    ],
)
def test_a_bad_grid_is_named_before_anything_is_fitted(lab, content, message):
    write_grid(content)
    assert message in lab.call(GRID, status=1).stderr
    assert lab.fits() == []


def test_a_grid_under_a_misspelt_name_is_pointed_out(lab):
    write_grid({"all": LINES, "three": LINES, "iris": LINES, "Three": LINES})
    assert "has grids for unknown data sets: 'Three'\n" in lab.call(GRID).stderr
