"""Made-up result files, and `compare` run on them as a user would."""

import json
import shlex

import numpy as np
from click.testing import CliRunner

from platform_plugins.cli import main


def write_run(folder, model, scores, *, each=None, **top_level):
    """`scores` is a list, or maps data sets to scores. `each` overrides the data sets' fields."""
    if not isinstance(scores, dict):
        scores = {f"set{number:02}": score for number, score in enumerate(scores)}
    number = len(list(folder.glob("*.json")))
    results = [
        {"dataset": name, "samples": 100, "features": 4, "classes": 2, "hyperparameters": {}}
        | {key: [] for key in ("scores_train", "scores_test", "times_train", "times_test")}
        | dict.fromkeys(("score_std", "score_train", "score_train_std", "nodes", "leaves"), 0.01)
        | {f"{key}_std": 0.0 for key in ("train_time", "test_time", "time")}
        | {"train_time": 0.002 * (number + 1), "test_time": 0.001, "time": 0.003, "depth": 1}
        | {"score": score, "confusion_matrices": [{"yes": [8, 2], "no": [1, 9]}] * 5}
        | (each(name) if callable(each) else each or {})
        for name, score in scores.items()
    ]
    content = {
        "schema_version": "1.0",
        "date": "2026-01-01",
        "time": f"10:{number // 60:02}:{number % 60:02}",
        "title": "made up",
        "language": "Python",
        "language_version": "3.11",
        "model": model,
        "version": "1.0",
        "platform": "test",
        "score_name": "accuracy",
        "folds": 5,
        "stratified": True,
        "seeds": [271],
        "discretized": False,
        "discretization_algorithm": "mdlp",
        "smooth_strategy": "ORIGINAL",
        "duration": 1.0,
        "results": results,
    }
    # Names in the opposite order to dates, so that a test notices if the name decides.
    path = folder / f"results_{999 - number}.json"
    path.write_text(json.dumps(content | top_level))
    return path


def write_folds(folder, model, scores, *, each=None, **top_level):
    """A run on one data set, with each fold's score."""
    mean = np.mean([score for score in scores if score is not None])
    each = {"scores_test": list(scores)} | (each or {})
    return write_run(folder, model, [mean], each=each, **top_level)


def write_field(folder, names, datasets, step=0.01, noise=0.01, **options):
    """Models that get worse by `step` each. Returns their scores, data sets x models."""
    rng = np.random.default_rng(3)
    scores = rng.uniform(0.7, 0.9, (datasets, 1)) + rng.normal(0, noise, (datasets, len(names)))
    scores = (scores - step * np.arange(len(names))).round(3)
    for name, column in zip(names, scores.T, strict=True):
        write_run(folder, name, column.tolist(), **options)
    return scores


def invoke(folder, *arguments, columns=None):
    command = ["compare", "--folder", *map(str, (folder, *arguments))]
    return CliRunner(env={"COLUMNS": columns}).invoke(main, command, catch_exceptions=False)


def do(command):
    """Any other command, which must succeed. Returns what it printed."""
    outcome = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome.output


def compared(folder, *arguments):
    """The JSON output."""
    outcome = invoke(folder, *arguments, "--json")
    assert outcome.exit_code == 0, outcome.output
    return json.loads((folder / "comparison.json").read_text())


def refusal(folder, *arguments):
    outcome = invoke(folder, *arguments)
    assert outcome.exit_code == 1, outcome.output
    return outcome.stderr
