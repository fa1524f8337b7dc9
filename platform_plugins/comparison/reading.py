"""Reading a results folder into runs."""

from collections.abc import Collection
from pathlib import Path

from platform_plugins.comparison import provenance
from platform_plugins.comparison.runs import Run, StoredFile, StoredResult
from platform_plugins.datasets import read_json
from platform_plugins.errors import InputError
from platform_plugins.harness.design import UNSEEDED
from platform_plugins.harness.scores import SCORES

# What `b_best`, `b_grid`, `grid` and `compare` keep beside the results.
_COMPANIONS = ("best_results_*", "grid_*_input.json", "grid_*_output*.json", "comparison.json")
_LARGEST_FIGURE = 1e15  # of a loss, time or size; far larger ones would overflow sums and plots
_LARGEST_SHARE = 1.0001  # the platform sums areas in float32


def read_runs(folder: Path, outputs: Collection[Path], notes: list[str]) -> list[Run]:
    """Every usable run, oldest first. Any other JSON file is noted, but for our `outputs`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the results folder with --folder")
    ignored = {path.resolve() for path in outputs}
    runs = []
    for path in sorted(folder.iterdir()):
        is_companion = any(map(path.match, _COMPANIONS)) or path.resolve() in ignored
        if path.suffix.lower() == ".json" and not is_companion:
            try:
                runs += _runs_in(path, notes)
            except (InputError, OSError) as error:
                notes.append(f"Skipped a file that is not a usable result: {error}")
    return sorted(runs, key=lambda run: run.saved)


def _runs_in(path: Path, notes: list[str]) -> list[Run]:
    file = _read_file(path)
    score_name, tuning = provenance.true_score(path, file), provenance.tuning(path, file)
    if score_name != file.score_name:
        notes.append(
            f"{path.name} counts as accuracy: `b_grid experiment` wrote it, and stores accuracy"
            f" under the name {file.score_name}. For that score, rerun it with `run` or b_main."
        )
    in_order = not provenance.may_be_grid_experiment(file)
    return [Run(path, file, result, score_name, tuning, in_order) for result in file.results]


def _read_file(path: Path) -> StoredFile:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file")
    file = read_json(path, StoredFile)
    if file.score_name not in SCORES:
        raise InputError(f"{path} has the unknown score {file.score_name!r}")
    if not file.seeds or UNSEEDED in file.seeds:
        raise InputError(
            f"{path} has no fixed seed, so no other run shares its folds; rerun with --seeds 271"
        )
    if not file.results:
        raise InputError(f"{path} has no data set")
    if not 2 <= file.folds <= _LARGEST_FIGURE:
        raise InputError(f"{path} has an impossible number of folds")
    ceiling = _LARGEST_FIGURE if SCORES[file.score_name].lower_is_better else _LARGEST_SHARE
    for result in file.results:
        if not _is_possible(result, ceiling):
            raise InputError(f"{path} has an impossible score, time or size for {result.dataset!r}")
    return file


def _is_possible(result: StoredResult, highest_score: float) -> bool:
    scores = [result.score, result.score_std, *result.scores_test]
    costs = [result.train_time, result.test_time, result.predict_time]
    costs += [result.samples, result.nodes, result.model_bytes]
    return all(0 <= (score or 0) <= highest_score for score in scores) and all(
        0 <= (cost or 0) <= _LARGEST_FIGURE for cost in costs
    )
