"""`run` and `list` as a user meets them."""

import csv
import json
import re
import shlex
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
import pytest

from platform_plugins import registry
from platform_plugins.harness import discretizers
from tests.shared_data import SHARED_DATA, needs_shared_data

RUN = "run -d two.csv -m Centroids"


def hyperparameters(lab, model):
    return [result["hyperparameters"] for result in lab.results()[model]["results"]]


def test_the_defaults_save_one_file_of_the_platforms_form(lab):
    output = lab.call(RUN)
    [path] = Path("results").iterdir()
    stamp = r"\d{4}-\d\d-\d\d_\d\d:\d\d:\d\d"
    assert re.fullmatch(
        rf"results_accuracy_PluginCentroids_local_{stamp}_1_\w{{5}}.json", path.name
    )
    file = lab.results()["Centroids"]
    assert (file["folds"], file["seeds"], file["discretized"]) == (5, [271], False)
    assert file["versions"]["toys"] == "1.0"
    [result] = file["results"]
    assert result["hyperparameters"] == {"sharpness": 1.0}
    assert result["score"] == fmean(result["scores_test"])
    assert result["score_std"] == stdev(result["scores_test"])
    for matrix, score in zip(result["confusion_matrices"], result["scores_test"], strict=True):
        assert (matrix["k0"][0] + matrix["k1"][1]) / 18 == pytest.approx(score)
    assert f"{result['score']:.4f}" in output.stdout
    assert str(path) in output.stdout
    assert "5/5 folds" in output.stderr


def test_flags_override_the_env_file_and_the_recorded_command_needs_none(lab):
    env = "model=Centroids\nn_folds=3\nstratified=1\ndiscretize=1\nsmooth_strat=CESTNIK"
    Path(".env").write_text(f"{env}\nscore=f1-macro\nplatform=../my pc")
    quiet = lab.call("run --datasets two.csv three.csv --seeds 4 -2 -1 --no-stratified --quiet")
    assert "folds]" not in quiet.stderr
    file = lab.results()["Centroids"]
    assert (file["folds"], file["stratified"], file["discretized"]) == (3, False, True)
    assert file["seeds"][:2] == [4, -2]
    assert file["seeds"][2] >= 0
    assert [result["dataset"] for result in file["results"]] == ["three", "two"]
    assert {fit["smoothing"] for fit in lab.fits()} == {"CESTNIK"}
    Path(".env").unlink()
    lab.call("", *shlex.split(file["command"])[1:], "--folder", "again")
    assert lab.outcome("again") == lab.outcome()


def test_a_fold_is_discretized_once_for_all_models(lab, monkeypatch):
    tables, real = [], discretizers.Discretizer.thresholds
    monkeypatch.setattr(
        discretizers.Discretizer, "thresholds", lambda *args: tables.append(1) or real(*args)
    )
    lab.call(f"{RUN} -m Staged -m PluginCentroids --discretize")
    assert (len(tables), len(lab.fits())) == (5, 2 * 5)


def test_a_hyperparameter_goes_to_the_models_that_have_it(lab):
    given = {"sharpness": 2, "n_estimators": 3, "Staged": {"sharpness": 4}}
    lab.call(f"{RUN} -m Staged --hyperparameters", json.dumps(given))
    assert hyperparameters(lab, "Centroids") == [{"sharpness": 2}]
    assert hyperparameters(lab, "Staged") == [{"sharpness": 4, "n_estimators": 3}]


def test_a_hyper_file_tunes_only_the_model_and_data_sets_that_it_names(lab):
    content = {"model": "PluginStaged", "results": {"two": {"hyperparameters": {"sharpness": 3}}}}
    Path("h.json").write_text(json.dumps(content))
    output = lab.call("run --datasets three.csv two.csv -m Staged -m Centroids --hyper-file h.json")
    assert "no hyperparameters for three" in output.stderr
    assert [given["sharpness"] for given in hyperparameters(lab, "Staged")] == [1, 3]
    assert [given["sharpness"] for given in hyperparameters(lab, "Centroids")] == [1, 1]


def test_hyper_best_prefers_the_plugins_own_file(lab):
    Path("results").mkdir()
    for name, sharpness in [("Centroids", 2), ("PluginCentroids", 3)]:
        best = {"two": [0.9, {"sharpness": sharpness}, "results_x.json", 0.1]}
        Path(f"results/best_results_accuracy_{name}.json").write_text(json.dumps(best))
        lab.call(f"{RUN} --hyper-best --no-save")
        assert lab.fits()[-1]["sharpness"] == sharpness
    assert lab.results() == {}


def test_a_list_of_data_sets_keeps_its_order(lab):
    Path("list.txt").write_bytes(b"\xef\xbb\xbf# mine\r\n two.csv \r\n\r\nthree.csv\r\ntwo.csv")
    lab.call("run --datasets-file list.txt -m Centroids")
    assert [result["dataset"] for result in lab.outcome()["Centroids"]] == ["two", "three"]


def test_graphs_and_fold_files(lab):
    lab.call(f"{RUN} -f 2 --graph --generate-fold-files --discretize --no-train-score --save")
    [path], [result] = Path("results").iterdir(), lab.outcome()["Centroids"]
    assert Path(f"graphs/{path.name}_graph_two_2.dot").read_text() == result["graph"][1]
    assert result["scores_train"] == [0, 0]
    assert "confusion_matrices_train" not in result
    fold = json.loads(Path("datasets_experiment/two_disc_strat_271_1.json").read_text())
    assert sorted(fold["train"] + fold["test"]) == list(range(90))
    assert fold["y_test"] == [row % 2 for row in fold["test"]]
    assert [len(feature) for feature in fold["X_train"]] == [len(fold["train"])] * 3


def test_target_and_drop_missing(lab):
    rows = [f"{'ab'[row % 2]},{'?' if row < 4 else row}" for row in range(24)]
    Path("gaps.csv").write_text("\n".join(["kind,size", *rows]))
    for flag, samples in [("--drop-missing", 20), ("--no-drop-missing", 24)]:
        lab.call(f"run -d gaps.csv -m Centroids --target kind {flag} --folder {samples}")
        assert lab.outcome(str(samples))["Centroids"][0]["samples"] == samples


def test_failures_are_named_and_the_rest_is_saved(lab):
    models = "-m TwoClassesOnly -m Undefined -m Scribbler -m Unavailable -m Centroids"
    output = lab.call(f"run --datasets two.csv three.csv absent.csv {models}", status=1)
    for message in [
        "TwoClassesOnly on three: RuntimeError: too many classes",
        "Undefined on two: the probabilities hold NaN",
        "Scribbler on two: ValueError: assignment destination is read-only",
        "Unavailable: ImportError: its library is missing",
        "absent.csv",
    ]:
        assert message in output.stderr
    saved = {model: [r["dataset"] for r in results] for model, results in lab.outcome().items()}
    assert saved == {"TwoClassesOnly": ["two"], "Centroids": ["three", "two"]}


def test_folds_without_an_auc_are_left_out_of_the_mean(lab):
    Path("rare.csv").write_text("\n".join(["x,y", *(f"{r % 7},{r < 2}" for r in range(30))]))
    output = lab.call("run -d rare.csv -m Centroids -s roc-auc-ovr")
    [result] = lab.outcome()["Centroids"]
    assert (len(result["scores_test"]), len(result["undefined_folds"])) == (2, 3)
    assert result["score"] == fmean(result["scores_test"])
    assert "3 of 5 folds: the score is undefined" in output.stderr


def test_users_text_stays_text(lab):
    Path("two.csv").rename("[bold]a.csv")
    output = lab.call("run -d [bold]a.csv -m TwoClassesOnly --title", "[/x]\x1b[2J")
    assert "[bold]a" in output.stdout
    assert r"[/x]\x1b[2J" in output.stdout
    assert r"5 of 5 folds: [red]a remark\x1b[0m" in output.stderr
    notes = lab.outcome()["TwoClassesOnly"][0]["notes"]
    assert notes[4] == "Seed: 271 Fold: 4: [red]a remark\x1b[0m"


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("run -d two.csv", 2, "choose a model"),
        ("run -d two.csv -m Centroid", 1, "Did you mean Centroids"),
        (f"{RUN} --datasets three.csv", 2, "only one of"),
        (f"{RUN} -f 1", 2, "--folds"),
        (f"{RUN} -f 1000000000000", 1, "90 rows are too few"),
        (f"{RUN} -f 89", 1, "stratified folds is empty"),
        (f"{RUN} --seeds 3 3", 1, "seed 3 is given twice"),
        (f"{RUN} --hyperparameters {{depth:1}}", 2, "write it like"),
        (f"{RUN} --hyperparameters [1]", 2, "Expected `object`"),
        (f'{RUN} --hyperparameters {{"depth":1}}', 1, "Centroids has sharpness"),
        (f'{RUN} --hyperparameters {{"sharpness":"x"}}', 1, "must be a number"),
        (f'{RUN} --hyperparameters {{"Centroids":1}}', 1, "must be a JSON object"),
        (f"{RUN} --hyper-best", 1, "best_results_accuracy_PluginCentroids.json"),
        (f"{RUN} --hyper-file two.csv", 1, "two.csv, line 1"),
        (f"{RUN} --hyper-file h.json --hyper-best", 2, "only one of"),
        (f"{RUN} --scheduler tcp://127.0.0.1:port", 1, "Dask"),
        (f"{RUN} --folder two.csv", 1, "Error: two.csv: Not a directory"),
        (f"{RUN} --hyperparameters {{}} --hyperparameters {{}}", 2, "only once"),
        (f"{RUN} -s log-loss --score=accuracy", 2, "--score can be given only once"),
        (f"{RUN} --hyper-best -s log-loss", 1, "the highest log loss, which is the worst"),
        (f"{RUN} --discretize-algo mdlp bin3u --no-discretize", 2, "--no-discretize"),
        (f"{RUN} --discretize-algo mdlp bin3u --generate-fold-files", 2, "only one"),
        (f"{RUN} -f3 -f 4", 2, "--folds can be given only once"),
        ("grid --discretize-algo mdlp --discretize-algo bin3u", 2, "only once"),
        ("train two.csv -o a.npz -o b.npz", 2, "--output can be given only once"),
        ("grid -m Staged -m Centroids", 2, "--model can be given only once"),
        ("explain -d two.csv -d three.csv", 2, "--dataset can be given only once"),
        ("run -m Centroids --datasets-file absent.txt", 1, "absent.txt"),
    ],
)
def test_a_mistake_is_named_before_anything_is_fitted(lab, line, status, message):
    assert message in lab.call(line, status=status).stderr
    assert lab.fits() == []


def test_a_second_data_set_does_not_replace_the_first(lab):
    lab.call("run -m Centroids -d two.csv -d three.csv")
    assert [result["dataset"] for result in lab.outcome()["Centroids"]] == ["three", "two"]
    lab.call("", *shlex.split(lab.results()["Centroids"]["command"])[1:], "--folder", "again")
    assert lab.outcome("again") == lab.outcome()


def test_two_files_of_one_name_are_not_confused(lab):
    Path("copy").mkdir()
    Path("three.csv").rename("copy/two.csv")
    output = lab.call("run -m Centroids --datasets two.csv copy/two.csv", status=1)
    assert "has the same name" in output.stderr
    assert len(lab.outcome()["Centroids"]) == 1


def test_list_shows_models_and_data_sets(lab):
    factories = registry.installed().factories
    for name in factories.keys() - {"Staged", "Unavailable"}:
        del factories[name]  # to spare importing every peer's library
    output = lab.call("list").stdout
    assert re.search(r"Staged +\S+ +sharpness=1.0 n_estimators=2", output)
    assert re.search(r"Unavailable +ImportError: its library is missing", output)
    assert re.search(r"iris +150 +4 +4 +3", output)


@needs_shared_data
@pytest.mark.parametrize(
    ("name", "rows"), [("letter", 20_000), ("mushroom", 8124), ("soybean", 683), ("adult", 32_561)]
)
def test_boosting_on_real_files_keeps_every_row_and_beats_the_commonest_class(lab, name, rows):
    lab.call("run -m AdaBoost --discretize -d", str(SHARED_DATA / "arff" / f"{name}.arff"))
    [result] = lab.outcome()["AdaBoost"]
    support = np.sum([list(matrix.values()) for matrix in result["confusion_matrices"]], (0, 2))
    assert support.sum() == rows
    assert result["score"] > support.max() / rows + 0.05


def test_a_sweep_gives_what_each_discretizer_gives_alone(lab):
    algorithms = "--discretize-algo mdlp bin3u --discretize-algo BIN5Q"
    output = lab.call(f"{RUN} -m Staged -d three.csv {algorithms} --seeds -1")
    assert re.search(r"three .* Staged +bin5q ", output.stdout)
    files = [json.loads(path.read_text()) for path in Path("results").iterdir()]
    assert len({(file["model"], file["discretization_algorithm"]) for file in files}) == 6
    assert len({tuple(file["seeds"]) for file in files}) == 1
    for number, file in enumerate(f for f in files if f["model"] == "PluginStaged"):
        lab.call("", *shlex.split(file["command"])[1:], "--folder", str(number))
        alone = lab.results(str(number))["Staged"]
        assert alone["discretization_algorithm"] == file["discretization_algorithm"]
        assert [r["scores_test"] for r in alone["results"]] == [
            r["scores_test"] for r in file["results"]
        ]


def test_costs_are_recorded(lab):
    lab.call(RUN)
    [result] = lab.results()["Centroids"]["results"]
    assert 0 < result["predict_time"] < result["test_time"]
    assert 3 * 2 * 8 < result["model_bytes"] < 1000


def test_b_best_is_not_offered_a_score_whose_highest_is_the_worst(lab):
    lab.call(f"{RUN} -s log-loss")
    [path] = Path("results").iterdir()
    assert path.name.split("_")[:3] == ["results", "log-loss-lowest-wins", "PluginCentroids"]


def test_very_many_classes_are_stored_as_cells(lab):
    rows = (f"{row % 300 + row / 1e4},k{row % 300}" for row in range(600))
    Path("many.csv").write_text("\n".join(["x,class", *rows]))
    lab.call("run -d many.csv -m Centroids -f 2")
    [result] = lab.outcome()["Centroids"]
    assert (result["confusion_matrices"], "confusion_matrices_train" in result) == ([], False)
    assert result["labels"] == [f"k{code}" for code in range(300)]
    assert sorted(result["confusion_cells"][1]) == [[code, code, 1] for code in range(300)]


def test_a_small_run_and_a_prediction_import_nothing_slow(lab):
    lab.call("train two.csv -m AdaBoost -o m.npz")
    script = """if True:
        import sys
        from platform_plugins.cli import main
        for line in ["run -d two.csv -m AdaBoost", "predict m.npz two.csv"]:
            main(line.split(), standalone_mode=False)
        slow = {"joblib", "matplotlib", "pandas", "scipy", "sklearn"}
        assert not slow & sys.modules.keys(), slow & sys.modules.keys()
    """
    assert lab.start("-c", script).wait() == 0


@pytest.mark.parametrize("model", ["DecisionTree", "AdaBoost", "AdaBoostAuto"])
def test_a_folds_score_is_that_of_train_and_predict_on_its_rows(lab, model):
    choices = [["red", "green", "blue"], ["2", "1", "3.5"], ["pear", "fig", "apple"]]
    rng = np.random.default_rng(0)
    rows = np.array([",".join(map(rng.choice, choices)) for _ in range(80)])

    def write(name, chosen):
        Path(name).write_text("\n".join(["colour,size,class", *rows[chosen]]))

    write("all.csv", slice(None))
    lab.call(
        f"run -d all.csv -m {model} -f 2 -s log-loss --smooth-strat NONE --generate-fold-files"
    )
    fold = json.loads(Path("datasets_experiment/all_ndisc_strat_271_0.json").read_text())
    write("train.csv", fold["train"])
    write("test.csv", fold["test"])
    lab.call(f"train train.csv -m {model} -o model.npz")
    answers = csv.DictReader(lab.call("predict model.npz test.csv").stdout.splitlines())
    truths = (row.split(",")[-1] for row in rows[fold["test"]])
    shares = [float(answer[f"P({truth})"]) for answer, truth in zip(answers, truths, strict=True)]
    loss = -np.log(np.maximum(shares, np.finfo(float).eps)).mean()
    assert lab.outcome()[model][0]["scores_test"][0] == pytest.approx(loss, rel=1e-12)


@pytest.mark.parametrize(
    ("model", "given"),
    [
        ("AdaBoost", {"class_weight": {"2": 50}}),
        ("RandomForest", {"class_weight": {"2": 50}, "n_estimators": 3}),
        (
            "AdaBoost",
            {
                "n_estimators": 1,
                "base_model": "DecisionTree",
                "base_hyperparameters": {"class_weight": {"2": 50}},
            },
        ),
    ],
)
def test_class_weights_name_the_same_labels_for_every_model(lab, model, given):
    rows = (f"{'ab'[row // 10 % 2]},{'1111122223'[row % 10]}" for row in range(120))
    Path("noise.csv").write_text("\n".join(["x,class", *rows]))
    weighted = json.dumps({"n_estimators": 1} | given)
    lab.call(f"run -d noise.csv -m {model} -f 2 --hyperparameters", weighted)
    matrix = lab.outcome()[model][0]["confusion_matrices"][0]
    assert np.sum(list(matrix.values()), axis=0).tolist() == [0, 60, 0]
