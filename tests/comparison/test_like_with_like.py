"""Only comparable runs are ranked together, and whatever is left out is reported."""

import re
import shlex
from pathlib import Path

import pytest

from tests.comparison.folders import compared, invoke, refusal, write_field, write_run
from tests.shared_data import SHARED_DATA, needs_shared_data

GOLDEN = Path(__file__).parents[2] / "conformance" / "golden" / "workspace" / "recorded"
SCORES = [0.5, 0.6, 0.7, 0.8]


def ways_out(message):
    """The options that a refusal offers, each with the models that it would choose."""
    return {
        models: shlex.split(flags) for flags, models in re.findall(r"  (--.*)  \((.*)\)", message)
    }


@pytest.mark.parametrize(
    ("difference", "named"),
    [
        ({"score_name": "accuracy"}, "score"),
        ({"folds": 10}, "number of folds"),
        ({"stratified": False}, "stratification"),
        ({"seeds": [271, 17]}, "seeds"),
        ({"language": "c++"}, "the kind of AUC"),
    ],
)
def test_a_mismatch_is_named_and_each_way_out_works(tmp_path, difference, named):
    write_field(tmp_path, "AB", 4, score_name="roc-auc-ovr", each={"confusion_matrices": []})
    write_field(tmp_path, "CD", 4, **{"score_name": "roc-auc-ovr"} | difference)
    message = refusal(tmp_path)
    assert f"differ in {named}" in message
    assert list(ways_out(message)) == ["A and B", "C and D"]
    for models, flags in ways_out(message).items():
        assert sorted(compared(tmp_path, *flags)["mean_ranks"]) == models.split(" and ")
    assert sorted(compared(tmp_path, "-m", "C", "-m", "D")["mean_ranks"]) == ["C", "D"]


@pytest.mark.parametrize("kind", ["grouped", "ordered"])
@pytest.mark.parametrize("models", ["AB", "CD"])
def test_other_folds_are_never_ranked_against_the_platforms(tmp_path, kind, models):
    write_field(tmp_path, "AB", 4)
    write_field(tmp_path, models, 3, each={"splitting": {"kind": kind, "column": "it's"}})
    message = refusal(tmp_path)
    assert "differ in how the rows were dealt into folds" in message
    reports = [compared(tmp_path, *shlex.split(f)) for f in re.findall(r"  (--.*)  \(", message)]
    assert [list(report["splits"].values()) for report in reports] == [
        ["platform"] * 4,
        [f"{kind} by it's"] * 3,
    ]
    assert set(reports[1]["mean_ranks"]) == set(models)


def test_one_data_set_may_be_grouped_among_others_that_are_not(tmp_path):
    grouped = {"splitting": {"kind": "grouped", "column": "id"}}
    write_field(tmp_path, "AB", 4, each=lambda name: grouped if name == "set01" else {})
    assert "on 4 data sets\nStratified" in (output := invoke(tmp_path).output)
    assert "seed 271; folds grouped by id on set01." in output


def test_the_order_of_seeds_does_not_matter(tmp_path):
    write_run(tmp_path, "A", SCORES, seeds=[1, 2])
    write_run(tmp_path, "B", SCORES, seeds=[2, 1])
    assert compared(tmp_path)["seeds"] == [1, 2]


def test_b_mains_mixed_folder_is_refused_until_one_group_is_chosen():
    flags = next(iter(ways_out(refusal(GOLDEN)).values()))
    output = invoke(GOLDEN, *flags).output
    for entry in ("TAN", "DecisionTree (mdlp)", "DecisionTree (mdlp3)", "DecisionTree (pkilog)"):
        assert entry in output


def test_runs_of_one_model_are_labelled_by_what_differs(tmp_path):
    for rounds in (10, 50):
        write_run(tmp_path, "PluginAda", SCORES, each={"hyperparameters": {"n": rounds, "d": 1}})
    write_run(tmp_path, "Ada", SCORES, language="c++")
    write_run(tmp_path, "Ada", SCORES, language="c++", each={"hyperparameters": {"n": 10}})
    write_run(tmp_path, "PluginTree", SCORES)
    write_run(tmp_path, "PluginTree", SCORES, discretized=True)
    write_run(tmp_path, "PluginForest", SCORES)
    write_run(tmp_path, "PluginForest", SCORES, language="c++")
    write_run(tmp_path, "TAN", SCORES, each=lambda name: {"hyperparameters": {"k": name}})
    write_run(tmp_path, "TAN", SCORES, each=lambda name: {"hyperparameters": {"j": name}})
    write_run(tmp_path, "PluginBayes", SCORES)
    write_run(tmp_path, "PluginBayes", SCORES, smooth_strategy="LAPLACE")
    assert set(compared(tmp_path)["mean_ranks"]) == {
        *("PluginAda (n=10)", "PluginAda (n=50)", "Ada (defaults)", "Ada (n=10)"),
        *("Tree (not discretized)", "Tree (mdlp)", "Forest (by run)", "Forest (by b_main)"),
        *("TAN (tuned per data set) #1", "TAN (tuned per data set) #2"),
        *("Bayes (smoothing ORIGINAL)", "Bayes (smoothing LAPLACE)"),
    }
    chosen = compared(tmp_path, "-m", "PluginAda (n=10)", "-m", "Tree", "--control", "Tree (mdlp)")
    assert set(chosen["mean_ranks"]) == {"Ada", "Tree (not discretized)", "Tree (mdlp)"}
    assert "could be any of" in refusal(tmp_path, "--control", "Tree")


def test_a_discretizer_that_only_some_models_had_is_stated(tmp_path):
    write_run(tmp_path, "A", SCORES)
    write_run(tmp_path, "B", SCORES, discretized=True)
    assert "seed 271; discretized by mdlp for B." in invoke(tmp_path).output


def test_the_control_may_be_named_as_it_was_chosen(tmp_path):
    for rounds in (10, 50):
        write_run(tmp_path, "A", SCORES, each={"hyperparameters": {"n": rounds}})
    write_run(tmp_path, "B", SCORES)
    assert (
        compared(tmp_path, "-m", "A (n=10)", "-m", "B", "--control", "A (n=10)")["control"] == "A"
    )


def test_a_rerun_replaces_the_earlier_run_even_if_it_is_worse(tmp_path):
    write_field(tmp_path, "AB", 4)
    write_field(tmp_path, "AB", 4)
    (note,) = compared(tmp_path)["notes"]
    assert "each counts once" in note
    write_run(tmp_path, "A", {"set01": 0.1})
    report = compared(tmp_path)
    assert report["entries"]["A"]["results"]["set01"]["score"] == 0.1
    assert len(report["datasets"]) == 4
    assert "scored differently on set01; the newest run is used" in report["notes"][0]


@pytest.mark.parametrize(
    ("scores", "first_set", "reason"),
    [
        ({"set01": 0.5, "set02": 0.5, "set03": 0.5}, {}, "there is no result for C"),
        ([None, 0.5, 0.5, 0.5], {}, "the score of C is null"),
        (SCORES, {"samples": 90}, "--drop-missing"),
        (SCORES, {"data_digest": "other"}, "different rows (A and B against C)"),
    ],
)
def test_a_data_set_that_cannot_be_ranked_is_reported(tmp_path, scores, first_set, reason):
    write_field(tmp_path, "AB", 4, each={"data_digest": "same"})
    write_run(tmp_path, "C", scores, each=lambda name: first_set if name == "set00" else {})
    report = compared(tmp_path)
    assert report["datasets"] == ["set01", "set02", "set03"]
    assert len(report["mean_ranks"]) == 3
    assert report["notes"][0].startswith("Left out set00")
    assert reason in report["notes"][0]


def test_a_score_that_copies_flatter_is_pointed_out(tmp_path):
    without = dict(zip(("set00", "set01", "set02", "set03"), (0.5, 0.4, 0.9, None), strict=True))
    write_run(
        tmp_path,
        "A",
        SCORES,
        each=lambda name: {"copies": {"share": 0.5, "score_without": without[name]}},
    )
    (note,) = compared(tmp_path)["notes"]
    assert note.startswith("On set01 and set03, test rows with copies")


def test_with_no_data_set_left_the_refusal_says_why(tmp_path):
    write_run(tmp_path, "A", [0.5])
    write_run(tmp_path, "B", [0.5], each={"samples": 90})
    assert "100 rows, 4 features and 2 classes for A; 90 rows" in refusal(tmp_path)


def test_a_model_tried_on_one_data_set_does_not_cost_the_rest(tmp_path):
    write_field(tmp_path, "AB", 6)
    write_run(tmp_path, "Trial", {"set00": 0.5, "mine": 0.5})
    report = compared(tmp_path)
    assert (len(report["datasets"]), sorted(report["mean_ranks"])) == (6, ["A", "B"])
    (note,) = report["notes"]
    assert note.startswith("Left out Trial")
    assert "Trial" in compared(tmp_path, "-d", "set00")["mean_ranks"]


def test_foreign_files_are_reported_and_do_not_sink_the_rest(tmp_path):
    write_field(tmp_path, "AB", 4)
    foreign = [
        write_run(tmp_path, "C", SCORES, score_name="kappa"),
        write_run(tmp_path, "C", SCORES, seeds=[-1]),
        write_run(tmp_path, "C", SCORES, folds="five"),
        write_run(tmp_path, "C", [1e308] * 4),
        write_run(tmp_path, "C", [85.0] * 4),
        write_run(tmp_path, "C", []),
        write_run(tmp_path, "C", SCORES, folds=1),
        write_run(tmp_path, "C", SCORES, each={"scores_test": [1e308]}),
        write_run(tmp_path, "C", SCORES, each={"model_bytes": 10**400}),
    ]
    for name, content in {"cut": b'{"a": [', "list": b"[]", "empty": b"", "raw": b"\0\xff"}.items():
        foreign.append(tmp_path / f"{name}.json")
        foreign[-1].write_bytes(content)
    foreign.append(tmp_path / "folder.json")
    foreign[-1].mkdir()
    for companion in ("best_results_accuracy_A", "grid_A_input", "grid_A_output.1"):
        (tmp_path / f"{companion}.json").write_text("{}")
    (tmp_path / "report.html").write_text("<p>")
    report = compared(tmp_path)
    assert sorted(report["mean_ranks"]) == ["A", "B"]
    assert len(report["notes"]) == len(foreign)
    assert all(path.name in " ".join(report["notes"]) for path in foreign)


@needs_shared_data
def test_b_mains_null_auc_costs_one_data_set():
    output = invoke(SHARED_DATA / "platform" / "recorded" / "roc_auc_nan").output
    assert "ROC AUC of 3 models on 5 data sets" in output
    assert "Left out ecoli" in output
    assert "counts every tie as a success" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-s", "log-loss"], "there are --score accuracy. Where files hold confusion matrices"),
        (["-s", "kappa"], "no result matches --score kappa"),
        (["--split", "grouped by id"], "there are --split platform"),
        (["--json", "nested_accuracy.json"], "has the name of a result file"),
        (["-m", "Z"], "no result is named 'Z'; there are: A; B"),
        (["--control", "Z"], "no result is named 'Z'"),
        (["-d", "iris"], "no result is on the data set 'iris'"),
        (["-f", "3"], "no result matches --folds 3; there are --folds 5"),
        (["--level", "nan"], "--level must be"),
        (["--rope", "0"], "--rope must be"),
        (["--diagram", "ranks.doc"], "must end in .svg, .pdf or .png"),
        (["--json", "results_999.json"], "has the name of a result file"),
        (["--json", "same", "--tex", "same"], "the same file"),
        (["--html", "."], "directory"),
        (["-m", "A", "--diagram"], "at least two models"),
    ],
)
def test_a_mistake_gets_a_message(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert "nowhere is not a folder" in refusal("nowhere")
    assert "holds no results" in refusal(tmp_path)
    write_field(tmp_path, "AB", 4)
    assert message in refusal(tmp_path, *arguments)


@pytest.mark.parametrize("flag", ["--json", "--html", "--markdown", "--tex", "--excel", "--csv"])
def test_an_output_does_not_replace_another_kind_of_file(tmp_path, flag):
    write_field(tmp_path, "AB", 4)
    data = tmp_path / "iris.arff"
    data.write_text("precious")
    assert "would replace" in refusal(tmp_path, flag, str(data))
    assert data.read_text() == "precious"


def test_names_can_be_typed_in_any_letter_case(tmp_path):
    write_field(tmp_path, "ABC", 4)
    report = compared(tmp_path, "-m", "a", "-m", "b", "-s", "Accuracy")
    assert sorted(report["mean_ranks"]) == ["A", "B"]
