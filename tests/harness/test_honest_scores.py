"""A score says what it was measured on: copies, guessing, tuning, and values kept whole."""

import json
import shlex
from pathlib import Path

import numpy as np
import pytest

from platform_plugins import Smoothing
from platform_plugins.core.copies import copy_groups
from platform_plugins.datasets import Dataset
from platform_plugins.harness.design import Design
from platform_plugins.harness.discretizers import DISCRETIZERS, bins_of, fits_float32

DEEP_TREE = ["-m", "DecisionTree", "--hyperparameters", '{"max_depth": 40}']


def write(name, **columns):
    rows = (",".join(map(str, row)) for row in zip(*columns.values(), strict=True))
    Path(name).write_text("\n".join([",".join(columns), *rows]))


@pytest.mark.parametrize(("score", "honest"), [("accuracy", 0.5), ("roc-auc-ovr", 0.5)])
def test_coin_flips_given_twice_are_scored_without_their_copies_too(lab, score, honest):
    rng = np.random.default_rng(0)
    (a, b), y = rng.normal(size=(2, 600)).round(4), rng.choice(["p", "q"], 600)
    write("twice.csv", a=np.tile(a, 2), b=np.tile(b, 2), y=np.tile(y, 2))
    output = lab.call(f"run -d twice.csv -s {score}", *DEEP_TREE)
    [result] = lab.outcome()["DecisionTree"]
    assert result["score"] > 0.85
    assert result["copies"]["share"] == pytest.approx(0.8, abs=0.05)
    assert result["copies"]["score_without"] == pytest.approx(honest, abs=0.1)
    assert f"{result['copies']['score_without']:.4f}" in output.stdout
    assert "have a copy among the training rows" in output.stderr


def test_copies_that_do_not_flatter_are_recorded_but_not_shown(lab):
    x = np.random.default_rng(0).integers(60, size=100)
    write("easy.csv", x=x + 100 * (x > 30), y=x > 30)
    assert "copies" not in lab.call("run -d easy.csv", *DEEP_TREE).output
    assert lab.outcome()["DecisionTree"][0]["copies"]["score_without"] == 1


@pytest.mark.parametrize("seed", range(5))
def test_copy_groups_equal_a_comparison_of_whole_rows(seed):
    rng = np.random.default_rng(seed)
    X = rng.choice([0.0, -0.0, 1, -1, 2, np.nan, -np.nan], (2 + 2 * seed, 20_000))
    rows = list(map(repr, (X.T + 0.0).tolist()))
    groups = copy_groups(X).tolist()
    assert len(set(groups)) == len(set(rows)) == len(set(zip(groups, rows, strict=True)))


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ("accuracy", 0.8),
        ("balanced-accuracy", 0.5),
        ("roc-auc-ovr", 0.5),
        ("log-loss", -0.8 * np.log(0.8) - 0.2 * np.log(0.2)),
    ],
)
def test_the_score_of_guessing_is_always_shown(lab, score, expected):
    write("skewed.csv", x=np.sin(np.arange(50)), y=["rare", *["common"] * 4] * 10)
    output = lab.call(f"run -d skewed.csv -m Centroids -s {score} --quiet")
    assert lab.outcome()["Centroids"][0]["baseline_score"] == pytest.approx(expected)
    assert f"{expected:.4f}" in output.stdout


@pytest.mark.parametrize("algorithm", ["mdlp", "mdlp3", "bin4u", "bin4q", "pkisqrt"])
@pytest.mark.parametrize(("origin", "unit"), [(1.7e9, 1), (1, 1e-12), (0, 1e-60), (-1e300, 1e297)])
def test_discretizing_loses_no_values_to_float32(algorithm, origin, unit):
    steps = np.random.default_rng(0).permutation(200.0 - np.arange(200))
    y, steps[:3] = (steps > 100).astype(np.int32), np.nan
    design = Design(2, True, (1,), True, algorithm, Smoothing.NONE, "accuracy")
    plain, fine = (
        design.fold(Dataset("d", values[None], y, ["x"], "y", ["a", "b"], {}), 1, 0)
        for values in (steps, origin + unit * steps)
    )
    assert fine.states == plain.states
    assert np.mean(fine.test.X == plain.test.X) > 0.95  # a value on a cut may fall either way


@pytest.mark.parametrize("algorithm", ["mdlp", "mdlp3", "bin4u", "bin4q"])
def test_both_precisions_give_the_same_bins_where_nothing_rounds(algorithm):
    rng = np.random.default_rng(1)
    y = rng.integers(4, size=129, dtype=np.int32)
    columns = rng.normal(40 * y, 20, (5, 129)).round()
    single, double = (
        bins_of(values, DISCRETIZERS[algorithm].thresholds(values, y))
        for values in (columns.astype(np.float32), columns)
    )
    assert single.max() > 1
    assert (single == double).all()


@pytest.mark.parametrize("algorithm", ["mdlp", "bin4u", "bin4q"])
def test_infinities_go_to_the_outer_bins(algorithm):
    values = np.array([[-np.inf, *range(38), np.inf]])
    [thresholds] = DISCRETIZERS[algorithm].thresholds(values, np.int32([0, 1]).repeat(20))
    assert bins_of(values, [thresholds])[0, [0, 1, -2, -1]].tolist() == [
        0,
        0,
        *[len(thresholds)] * 2,
    ]


def test_the_platforms_arithmetic_serves_a_workspace_and_short_decimals():
    assert fits_float32(np.array([2.0**24, 2.0**24 + 2, np.nan]))
    assert fits_float32(np.array([5.1, 4.9, 0.0, -1234.56, np.nan]))
    assert not fits_float32(np.array([2.0**24, 2.0**24 + 1]))


def tuning(lab, model, folder="results"):
    return [result["tuning"] for result in lab.outcome(folder)[model]]


def test_a_search_is_an_entry_and_a_run_with_its_choice_is_marked(lab):
    Path("grid").mkdir()
    grid = [{"sharpness": [0.5, 2]}]
    Path("grid/grid_Staged_input.json").write_text(json.dumps({"all": grid}))
    lab.call("grid -m Staged -d two.csv -f 2 --nested 3")
    [path] = Path("results").iterdir()
    assert path.name.startswith("nested_accuracy_PluginStaged_")
    file = json.loads(path.read_text())
    [nested] = file["results"]
    entry = json.loads(Path("grid/grid_Staged_output.json").read_text())["results"]["two"]
    assert (nested["tuning"], nested["grid"]) == ("nested", grid)
    assert all(nested[key] == entry[key] for key in ("scores_test", "chosen_by_fold"))
    path.unlink()
    lab.call("", *shlex.split(file["command"])[1:])
    [path] = Path("results").iterdir()
    assert json.loads(path.read_text())["results"][0]["scores_test"] == nested["scores_test"]

    line = "run -m Staged -m Centroids -d two.csv -d three.csv"
    output = lab.call(f"{line} --hyper-file grid/grid_Staged_output.json")
    assert "Staged were chosen on the rows that test them" in output.stderr
    assert (tuning(lab, "Staged"), tuning(lab, "Centroids")) == (["test-rows"] * 2, [None] * 2)


def test_other_sources_of_hyperparameters_are_recorded(lab):
    Path("h.json").write_text('{"results": {"three": {"hyperparameters": {"n_estimators": 1}}}}')
    lab.call("run -m Staged -m Centroids -d two.csv --hyper-file h.json")
    assert (tuning(lab, "Staged"), tuning(lab, "Centroids")) == (["file"], [None])
    Path("best").mkdir()
    Path("best/best_results_accuracy_Staged.json").write_text('{"two": [0.9, null, "x", 0.1]}')
    lab.call("run -m Staged -d two.csv --hyper-best --folder best")
    assert tuning(lab, "Staged", "best") == ["test-rows"]
