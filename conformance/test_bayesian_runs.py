"""TAN, KDB, AODE and BoostAODE give `b_main`'s matrices, size counts and notes, fold by fold."""

import json
import shlex

import pytest

from conformance.test_workspace_runs import GOLDEN, datasets_that_differ, replay  # noqa: F401
from tests.shared_data import SHARED_DATA, needs_shared_data

RUNS = json.loads((GOLDEN / "bayesian-runs.json").read_text())
RECORDED = SHARED_DATA / "platform" / "recorded"


def descriptions(file):
    keys = ("nodes", "leaves", "depth")
    return [([result[key] for key in keys], result["notes"]) for result in file["results"]]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run["model"] + run["file"][-11:-5])
def test_golden_runs_match(replay, run):  # noqa: F811
    ours = replay(GOLDEN, ["-d", "all", "-m", run["model"], *run["args"]])
    theirs = json.loads((GOLDEN / run["file"]).read_text())
    assert datasets_that_differ(ours, theirs) == set()
    assert descriptions(ours) == descriptions(theirs)


@needs_shared_data
@pytest.mark.parametrize(
    ("model", "decided_by_rounding"),
    [
        # In its last fold the class settles `lip` and `chg`, so any parent adds exactly nothing.
        ("TAN", {"ecoli"}),
        ("AODE", set()),
        ("BoostAODE", set()),
    ],
)
def test_runs_on_real_data_match(replay, model, decided_by_rounding):  # noqa: F811
    lines = map(shlex.split, (RECORDED / "commands.txt").read_text().splitlines())
    [line] = (line for line in lines if f"{model} defaults" in line)
    [path] = RECORDED.glob(f"accuracy/results_accuracy_{model}_*.json")
    ours, theirs = replay(RECORDED.parent, line[1:]), json.loads(path.read_text())
    assert datasets_that_differ(ours, theirs) == decided_by_rounding
    assert descriptions(ours) == descriptions(theirs)
