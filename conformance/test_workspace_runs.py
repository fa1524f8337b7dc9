"""`b_main`'s recorded command lines give its recorded results, fold by fold."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from platform_plugins.cli import main
from tests.shared_data import SHARED_DATA, needs_shared_data

GOLDEN = Path(__file__).parent / "golden" / "workspace"
OUR_MODELS = ("DecisionTree", "AdaBoost")
RUNS = [run for run in json.loads((GOLDEN / "runs.json").read_text()) if run["model"] in OUR_MODELS]

SAME_IN_FILE = ["schema_version", "platform", "score_name", "folds", "stratified", "seeds"]
SAME_IN_FILE += ["discretized", "discretization_algorithm", "smooth_strategy"]
SAME_IN_RESULT = ["confusion_matrices", "confusion_matrices_train", "scores_test", "scores_train"]
MEANS = ["score", "score_std", "score_train", "score_train_std"]


@pytest.fixture
def replay(tmp_path, monkeypatch):
    def run(workspace, arguments):
        shutil.copytree(workspace / "datasets", tmp_path / "datasets")
        shutil.copy(workspace / "env", tmp_path / ".env")
        monkeypatch.chdir(tmp_path)
        result = CliRunner().invoke(main, ["run", *arguments, "-j", "1"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        [path] = tmp_path.glob("*/results_*.json")
        return json.loads(path.read_text())

    return run


def datasets_that_differ(ours, theirs):
    """Everything but the predictions has to agree."""
    assert ours.keys() >= theirs.keys()
    assert [ours[key] for key in SAME_IN_FILE] == [theirs[key] for key in SAME_IN_FILE]
    assert ours["model"] == "Plugin" + theirs["model"]
    differing = set()
    for our, their in zip(ours["results"], theirs["results"], strict=True):
        assert all(type(our[key]) is type(value) for key, value in their.items())
        assert all(our[key] == their[key] for key in ("dataset", "samples", "features", "classes"))
        assert our["hyperparameters"].items() >= their["hyperparameters"].items()
        if all(json.dumps(our.get(key)) == json.dumps(their.get(key)) for key in SAME_IN_RESULT):
            assert [our[key] for key in MEANS] == pytest.approx(
                [their[key] for key in MEANS], 1e-12
            )
        else:
            differing.add(our["dataset"])
    return differing


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["file"][-10:-5])
def test_golden_runs_match_except_where_rounding_decided(replay, run):
    ours = replay(GOLDEN, ["-d", "all", "-m", run["model"], *run["args"]])
    theirs = json.loads((GOLDEN / run["file"]).read_text())
    assert datasets_that_differ(ours, theirs) <= set(run["decided_by_rounding"])


@needs_shared_data
@pytest.mark.parametrize(
    ("title", "decided_by_rounding"),
    [
        ("DecisionTree defaults", set()),
        ("AdaBoost 10 stumps", set()),
        ("not stratified", set()),
        ("three seeds", {"glass"}),  # in its last fold, three features tie exactly at one node
        ("bin4q graph no train score", set()),
    ],
)
def test_runs_on_real_data_match(replay, title, decided_by_rounding):
    recorded = SHARED_DATA / "platform" / "recorded"
    lines = map(shlex.split, (recorded / "commands.txt").read_text().splitlines())
    [line] = (line for line in lines if title in line)
    files = (json.loads(path.read_text()) for path in recorded.glob("*/results_*.json"))
    [theirs] = (file for file in files if file["title"] == title)
    assert datasets_that_differ(replay(recorded.parent, line[1:]), theirs) == decided_by_rounding
