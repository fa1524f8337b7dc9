"""What a result file does not say about how it was made, but shows."""

import re
from pathlib import Path

import msgspec
import numpy as np

from platform_plugins.comparison.runs import StoredFile, StoredResult
from platform_plugins.datasets import read_json
from platform_plugins.errors import InputError
from platform_plugins.harness.grid_files import GridOutput
from platform_plugins.harness.results import LANGUAGE, TuningKind, file_name_part
from platform_plugins.registry import PREFIX

_HYPER_FILE = re.compile(r" --hyper-file (.+?)(?= --|$)")
_FLOAT32_STEP = float(np.finfo(np.float32).eps)
_LARGEST_SEARCH = 10_000  # fold sizes


def may_be_grid_experiment(file: StoredFile) -> bool:
    """Whether `b_grid experiment` may have written it, with its folds in the order that they ended.

    It records nothing of the training rows, and no matrix. Nor does `b_main`, but only with both
    `--no-train-score` and `--no-discretize`.
    """
    return file.language != LANGUAGE and all(
        result.score_train == 0
        and result.confusion_matrices_train is msgspec.UNSET
        and not bytes(result.confusion_matrices).strip(b"[] \t\r\n")
        for result in file.results
    )


def true_score(path: Path, file: StoredFile) -> str:
    """`b_grid experiment` stores accuracy under the name of whichever score it was given."""
    if file.score_name == "accuracy" or not may_be_grid_experiment(file):
        return file.score_name
    if file.discretized:
        return "accuracy"
    if not all(_are_shares_of_rows(result, file.folds) for result in file.results):
        return file.score_name
    if all(score in (0.5, 1) for result in file.results for score in result.scores_test):
        raise InputError(
            f"{path} may hold b_main's {file.score_name} or the accuracy that `b_grid experiment`"
            " stores under that name; rerun it without --no-train-score"
        )
    return "accuracy"


def _are_shares_of_rows(result: StoredResult, folds: int) -> bool:
    """Whether each score is some count of rows over a size that a test fold can have."""
    if not result.scores_test or None in result.scores_test:
        return False
    leeway = min(result.classes, _LARGEST_SEARCH)  # stratifying deals each class's last rows out
    sizes = (result.samples // folds + np.arange(-leeway, leeway + 1)).clip(min=1)
    hits = np.outer(np.array(result.scores_test, float), sizes)
    return bool((np.abs(hits - hits.round()) <= sizes * _FLOAT32_STEP).any(axis=1).all())


def tuning(path: Path, file: StoredFile) -> TuningKind | None:
    """How its hyperparameters were chosen for each data set, or None if they are one choice."""
    first = file.results[0]
    if first.tuning:
        return first.tuning
    if _names_a_search(file) if file.command else _follows_b_grid(path, file):
        return "test-rows"
    if any(result.hyperparameters != first.hyperparameters for result in file.results):
        return "file"
    return None


def hyper_file(file: StoredFile) -> str:
    """The one that its command names, if any."""
    found = _HYPER_FILE.search(file.command or "")
    return found[1] if found else ""


def _names_a_search(file: StoredFile) -> bool:
    """Whether its command takes the hyperparameters that `b_best` or a grid search found."""
    searches = (f"grid_{name}_output." for name in (file.model, file.model.removeprefix(PREFIX)))
    return " --hyper-best " in (file.command or "") or any(s in hyper_file(file) for s in searches)


def _follows_b_grid(path: Path, file: StoredFile) -> bool:
    """Whether its hyperparameters are those that an earlier search found in the workspace."""
    name = f"grid_{file_name_part(file.model)}_output.json"
    try:
        search = read_json(path.parent / ".." / "grid" / name, GridOutput)
    except (InputError, OSError):
        return False
    return all(
        (found := search.results.get(result.dataset))
        and found.date <= f"{file.date} {file.time}"
        and found.hyperparameters
        and found.hyperparameters == result.hyperparameters
        for result in file.results
    )
