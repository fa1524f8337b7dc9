"""Which runs make one entry, what it is called, and what is said of how it was tuned."""

import json
import shutil
from pathlib import Path

import pytest

from tests.comparison.folders import compared, do, invoke, refusal, write_field, write_run

B_GRID_EXPERIMENT = Path(__file__).with_name("b_grid_experiment.json")
SCORES = [0.5, 0.6, 0.7, 0.8]
SETS = [f"set{number:02}" for number in range(4)]


def labels(folder, *arguments):
    return set(compared(folder, *arguments)["mean_ranks"])


def write_jobs(folder, model, choices, each=None, **top_level):
    """A file for each data set."""
    for name, n in zip(SETS, choices, strict=True):
        own = {"hyperparameters": {"n": n}} | (each or {})
        write_run(folder, model, {name: n / 10}, each=own, **top_level)


def scores_of(report, label):
    return [result["score"] for result in report["entries"][label]["results"].values()]


@pytest.mark.parametrize("each", [{}, {"tuning": "file"}], ids=["unrecorded", "recorded"])
def test_a_tuned_run_split_over_jobs_is_one_entry(tmp_path, each):
    write_run(tmp_path, "A", SCORES)
    write_jobs(tmp_path, "A", [1, 2, 2, 3], each)
    report = compared(tmp_path)
    assert set(report["mean_ranks"]) == {"A (defaults)", "A (tuned per data set)"}
    assert scores_of(report, "A (tuned per data set)") == [0.1, 0.2, 0.2, 0.3]
    assert "do not say how they were chosen" in report["notes"][0]
    assert labels(tmp_path, "-d", "set01") == set(report["mean_ranks"])


def test_jobs_of_several_data_sets_join_those_of_one(tmp_path):
    for names in (SETS[:2], SETS[2:3], SETS[3:]):
        write_run(
            tmp_path, "A", dict.fromkeys(names, 0.5), each=lambda n: {"hyperparameters": {"n": n}}
        )
    report = compared(tmp_path)
    assert (list(report["mean_ranks"]), report["datasets"]) == (["A"], SETS)


def test_two_split_tunings_stay_apart_even_where_they_agree(tmp_path):
    for file, choices in {"one": [1, 2, 3, 4], "two": [1, 5, 3, 6]}.items():
        command = f"platform-plugins run --hyper-file {file}.json --stratified"
        write_jobs(tmp_path, "A", choices, {"tuning": "file"}, command=command)
    report = compared(tmp_path)
    assert scores_of(report, "A (tuned per data set) #1") == [0.1, 0.2, 0.3, 0.4]
    assert scores_of(report, "A (tuned per data set) #2") == [0.1, 0.5, 0.3, 0.6]


def test_a_trial_on_another_data_set_casts_no_doubt_on_the_rest(tmp_path):
    write_field(tmp_path, "AB", 4)
    write_run(tmp_path, "A", {"mine": 0.5}, each={"hyperparameters": {"n": 3}})
    report = compared(tmp_path)
    assert set(report["mean_ranks"]) == {"A", "B"}
    assert [note.partition(":")[0] for note in report["notes"]] == ["Left out mine"]


def test_an_unfinished_sweep_is_not_taken_for_a_tuning(tmp_path):
    write_run(tmp_path, "A", SCORES[:3], each={"hyperparameters": {"n": 1}})
    write_run(tmp_path, "A", SCORES[:3], each={"hyperparameters": {"n": 2}})
    write_run(tmp_path, "A", {"set03": 0.5}, each={"hyperparameters": {"n": 3}})
    assert labels(tmp_path) == {"A (n=1)", "A (n=2)"}


@pytest.mark.parametrize(
    ("record", "is_marked"),
    [
        ({"each": {"tuning": "test-rows"}}, True),
        ({"command": "platform-plugins run --hyper-best --folder results"}, True),
        ({"command": "platform-plugins run --hyper-file 'my grid/grid_A_output.json' --x"}, True),
        ({"command": "platform-plugins run --hyper-file grid/grid_B_output.json --x"}, False),
        ({"command": "platform-plugins run --hyper-file paper.json --x"}, False),
    ],
)
def test_settings_chosen_on_the_test_rows_are_marked(tmp_path, record, is_marked):
    write_run(tmp_path, "PluginA", SCORES, **record)
    report = compared(tmp_path)
    assert list(report["mean_ranks"]) == ["A (tuned on test rows)" if is_marked else "A"]
    assert any("optimistic" in note for note in report["notes"]) == is_marked


@pytest.mark.parametrize(("year", "label"), [(2025, "A (tuned on test rows)"), (2027, "A")])
def test_b_mains_run_is_marked_if_it_took_what_b_grid_had_found(tmp_path, year, label):
    found = {"score": 1, "hyperparameters": {"n": 2}, "grid": [], "duration": "1 s"}
    search = {"model": "A", "score": "accuracy", "discretize": False, "stratified": True}
    search |= {
        "n_folds": 5,
        "seeds": [271],
        "date": "",
        "nested": 5,
        "platform": "",
        "duration": "",
    }
    search["results"] = dict.fromkeys(SETS, found | {"date": f"{year}-01-01 00:00:00"})
    for name in ("grid", "results"):
        (tmp_path / name).mkdir()
    (tmp_path / "grid" / "grid_A_output.json").write_text(json.dumps(search))
    write_run(tmp_path / "results", "A", SCORES, each={"hyperparameters": {"n": 2}}, language="c++")
    assert labels(tmp_path / "results") == {label}


def test_grids_nested_scores_are_an_entry_with_no_further_step(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("grid").mkdir()
    Path("grid/grid_AdaBoost_input.json").write_text('{"all": [{"n_estimators": [1, 8]}]}')
    do("run -m AdaBoost --datasets iris wine -f 3")
    for dataset in ("iris", "wine"):
        do(f"grid -m AdaBoost -d {dataset} -f 3 --nested 2")
        do(f"run -m AdaBoost -d {dataset} -f 3 --hyper-file grid/grid_AdaBoost_output.json")
    report = compared(Path("results"))
    assert set(report["mean_ranks"]) == {
        f"AdaBoost ({kind})" for kind in ("defaults", "nested grid", "tuned on test rows")
    }
    nested = json.loads(Path("grid/grid_AdaBoost_output.json").read_text())["results"].values()
    assert scores_of(report, "AdaBoost (nested grid)") == [entry["score"] for entry in nested]


def test_labels_show_only_settings_that_differ_in_effect(tmp_path):
    def write(hyperparameters, model="PluginAdaBoost", **top_level):
        write_run(tmp_path, model, SCORES, each={"hyperparameters": hyperparameters}, **top_level)

    write({"n_estimators": 7, "learning_rate": 1.0, "base_max_depth": 1, "n_jobs": None})
    write({"n_estimators": 7, "learning_rate": 1, "n_jobs": 2}, smooth_strategy="LAPLACE")
    write({"n_estimators": 9}, language="c++", smooth_strategy="CESTNIK")
    for smoothing in ("ORIGINAL", "LAPLACE"):
        write({}, "DecisionTree", smooth_strategy=smoothing, language="c++")
        write({}, "PluginDecisionTree", smooth_strategy=smoothing)
        write({}, "PluginTAN", smooth_strategy=smoothing)
    write({"max_depth": 3}, "DecisionTree", language="c++")
    assert labels(tmp_path) == {
        *("AdaBoost (n_estimators=7)", "AdaBoost (n_estimators=9)"),
        *("DecisionTree", "PluginDecisionTree"),
        *("TAN (smoothing ORIGINAL)", "TAN (smoothing LAPLACE)"),
    }
    longer = "AdaBoost (n_estimators=9, smoothing CESTNIK, by b_main)"
    assert compared(tmp_path, "--control", longer)["control"] == "AdaBoost (n_estimators=9)"
    assert "no result is named" in refusal(tmp_path, "-m", "AdaBoost (n_estimators=9, by run)")


def test_plain_adaboost_is_not_labelled_by_the_base_model_that_it_lacks(tmp_path):
    for given in {"base_model": None}, {"base_model": "TAN"}:
        write_run(tmp_path, "PluginAdaBoost", SCORES, each={"hyperparameters": given})
    assert labels(tmp_path) == {"AdaBoost (defaults)", "AdaBoost (base_model=TAN)"}


def test_smoothing_tells_trees_apart_by_their_probabilities(tmp_path):
    for smoothing in ("ORIGINAL", "CESTNIK"):
        write_run(
            tmp_path, "PluginDecisionTree", SCORES, smooth_strategy=smoothing, score_name="log-loss"
        )
    assert len(labels(tmp_path)) == 2


@pytest.mark.parametrize("discretized", [True, False])
def test_b_grid_experiments_accuracy_is_never_ranked_as_auc(tmp_path, discretized):
    content = json.loads(B_GRID_EXPERIMENT.read_text()) | {"discretized": discretized}
    (tmp_path / B_GRID_EXPERIMENT.name).write_text(json.dumps(content))
    report = compared(tmp_path)
    assert report["score"] == "accuracy"
    assert "`b_grid experiment` wrote it" in report["notes"][0]
    assert "no result matches --score roc-auc-ovr" in refusal(tmp_path, "-s", "roc-auc-ovr")

    write_field(tmp_path, "AB", 4, score_name="roc-auc-ovr", language="c++")
    assert "they differ in score" in refusal(tmp_path)
    assert labels(tmp_path, "-s", "roc-auc-ovr") == {"A", "B"}


def test_b_mains_areas_without_training_scores_are_still_areas(tmp_path):
    def write(scores):
        each = {"score_train": 0, "confusion_matrices": [], "scores_test": scores}
        write_run(tmp_path, "A", [0.9], each=each, score_name="roc-auc-ovr", language="c++")

    write([1.0] * 5)
    assert "may hold b_main's roc-auc-ovr or the accuracy" in refusal(tmp_path)
    write([0.91, 0.93, 0.9, 0.87, 0.97])
    assert compared(tmp_path)["score"] == "roc-auc-ovr"


def test_b_grid_experiments_folds_are_not_paired(tmp_path):
    shutil.copy(B_GRID_EXPERIMENT, tmp_path)
    content = json.loads(B_GRID_EXPERIMENT.read_text())
    other = content | {"model": "B", "language": "Python", "score_name": "accuracy"}
    (tmp_path / "other.json").write_text(json.dumps(other))
    assert compared(tmp_path, "-d", "iris")["pairs"][0]["corrected_t_p"] is None
    invoke(tmp_path, "-d", "iris", "--csv")
    rows = (tmp_path / "comparison.csv").read_text().splitlines()
    assert sum(row.startswith("AdaBoost,iris,,,accuracy,") for row in rows) == 5


def test_list_results_shows_a_folder_that_cannot_be_ranked_together(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := Path("results")).mkdir()
    assert "holds no results" in do("list results")
    write_jobs(folder, "PluginA", [1, 2, 2, 3])
    write_run(folder, "[red]B\x1b", {"iris": None}, folds=10, score_name="log-loss", language="c++")
    (folder / "notes.json").write_text("[]")
    shown = " ".join(do("list results --folder results").split())
    assert "A accuracy 0.2000 set00, set01, set02 and set03 5 stratified 271 platform" in shown
    assert r"none run 4 2026-01-01 10:00:03 [red]B\x1b log-loss undefined iris 10" in shown
    assert "notes.json" in shown
