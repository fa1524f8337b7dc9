"""Reading a results folder into runs: one model on one data set."""

import json
import shlex
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from platform_plugins.comparison.options import flag
from platform_plugins.datasets import read_json
from platform_plugins.errors import InputError
from platform_plugins.harness.design import UNSEEDED
from platform_plugins.harness.results import LANGUAGE, DatasetResult, ResultFile
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import printable

_LARGEST_FIGURE = 1e9  # of a loss or a time; far larger ones would overflow sums and plots
_LARGEST_SHARE = 1.0001  # the platform sums areas in float32


class Protocol(NamedTuple):
    """What runs must share to be compared. Each field has a `compare` flag of its name."""

    score: str
    folds: int
    stratified: bool
    seeds: tuple[int, ...]
    source: str | None  # only for AUC, which `b_main` computes differently


@dataclass(frozen=True, eq=False)
class Run:
    path: Path
    file: ResultFile
    result: DatasetResult

    @cached_property
    def dataset(self) -> str:
        return printable(self.result.dataset)

    @property
    def source(self) -> str:
        """The program that made the run."""
        return "run" if self.file.language == LANGUAGE else "b_main"

    @cached_property
    def protocol(self) -> Protocol:
        file = self.file
        source = self.source if file.score_name == "roc-auc-ovr" else None
        seeds = tuple(sorted(file.seeds))
        return Protocol(file.score_name, file.folds, file.stratified, seeds, source)

    @property
    def discretizer(self) -> str:
        return self.file.discretization_algorithm if self.file.discretized else "none"

    def command(self) -> str:
        """The command that makes the run's file again, in the same folder."""
        command = self.file.command or self._b_main_command()
        return (
            command if " --folder " in command else f"{command} {flag('folder', self.path.parent)}"
        )

    def _b_main_command(self) -> str:
        """`b_main` records no command, but most of its options."""
        file = self.file
        words = ["b_main", "--datasets", *(result.dataset for result in file.results)]
        words += ["-m", file.model, "-s", file.score_name, "-f", str(file.folds)]
        words += ["--seeds", *map(str, file.seeds), "--title", file.title]
        words += ["--stratified"] * file.stratified
        words += ["--discretize", "--discretize-algo", self.discretizer] * file.discretized
        words += ["--smooth-strat", file.smooth_strategy] * bool(file.smooth_strategy)
        if is_tuned(file):
            words += ["--hyper-file", "FILE"]
        elif self.result.hyperparameters:
            words += ["--hyperparameters", json.dumps(self.result.hyperparameters)]
        return shlex.join(words)


def is_tuned(file: ResultFile) -> bool:
    """Whether its hyperparameters differ from one data set to another."""
    return any(r.hyperparameters != file.results[0].hyperparameters for r in file.results)


def read_runs(folder: Path, outputs: Collection[Path], notes: list[str]) -> list[Run]:
    """Every usable run, oldest first. Any other JSON file is noted, but for our `outputs`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; give the results folder with --folder")
    ignored = {path.resolve() for path in outputs}
    runs = []
    for path in sorted(folder.iterdir()):
        is_summary = path.name.startswith("best_results_")  # `b_best` keeps these beside the runs
        if path.suffix.lower() != ".json" or is_summary or path.resolve() in ignored:
            continue
        try:
            file = _read_file(path)
        except (InputError, OSError) as error:
            notes.append(f"Skipped a file that is not a usable result: {error}")
        else:
            runs += [Run(path, file, result) for result in file.results]
    if not runs:
        raise InputError(f"{folder} holds no results; make some with `platform-plugins run`")
    return sorted(runs, key=lambda run: (run.file.date, run.file.time))


def _read_file(path: Path) -> ResultFile:
    if not path.is_file():
        raise InputError(f"{path} is not a regular file")
    file = read_json(path, ResultFile)
    if file.score_name not in SCORES:
        raise InputError(f"{path} has the unknown score {file.score_name!r}")
    if not file.seeds or UNSEEDED in file.seeds:
        raise InputError(
            f"{path} has no fixed seed, so no other run shares its folds; rerun with --seeds 271"
        )
    if not file.results:
        raise InputError(f"{path} has no data set")
    ceiling = _LARGEST_FIGURE if SCORES[file.score_name].lower_is_better else _LARGEST_SHARE
    for result in file.results:
        is_possible = all(0 <= (part or 0) <= ceiling for part in (result.score, result.score_std))
        if not (is_possible and 0 <= result.train_time <= _LARGEST_FIGURE):
            raise InputError(f"{path} has an impossible score or time for {result.dataset!r}")
    return file
