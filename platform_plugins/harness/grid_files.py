"""`b_grid`'s input and output files."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Self

import msgspec

from platform_plugins import limits
from platform_plugins.datasets import read_json
from platform_plugins.errors import InputError
from platform_plugins.files import write_atomically
from platform_plugins.harness.configured import ConfiguredModel, Hyperparameters
from platform_plugins.harness.experiment import Trial
from platform_plugins.harness.reports import mean_and_deviation, splitting_of
from platform_plugins.harness.results import Grid, ResultFile, Splitting
from platform_plugins.harness.search import first_best

MAX_COMBINATIONS = 100_000


@dataclass(frozen=True)
class GridInput:
    path: Path
    grids: dict[str, Grid]  # by data set, or "all"

    @classmethod
    def read(cls, folder: Path, model: ConfiguredModel) -> Self:
        path = model.find_file(folder, "grid_{}_input.json")
        return cls(path, read_json(path, dict[str, Grid]))

    @property
    def output_path(self) -> Path:
        return self.path.with_name(self.path.name.removesuffix("input.json") + "output.json")

    def check(self, model: ConfiguredModel) -> None:
        """Refuse a combination that the model would, before any time is spent."""
        for dataset in self.grids:
            for combination in self.combinations(dataset):
                try:
                    model.set(combination)
                except InputError as error:
                    raise InputError(f"{self.path}, grid for {dataset}: {error}") from error

    def grid(self, dataset: str) -> Grid:
        if dataset not in self.grids and "all" not in self.grids:
            raise InputError(f'{self.path} has no grid for {dataset}, and none for "all"')
        return self.grids[dataset if dataset in self.grids else "all"]

    def combinations(self, dataset: str) -> list[Hyperparameters]:
        """Each object's product in turn, its last key changing fastest."""
        grid = self.grid(dataset)
        sizes = [math.prod(map(len, line.values())) for line in grid]
        if not sizes or 0 in sizes:
            raise InputError(f"{self.path}: the grid for {dataset} has an empty list")
        limits.check_limit(sum(sizes), MAX_COMBINATIONS, f"combinations in {self.path}")
        return [
            dict(zip(line, values, strict=True))
            for line in grid
            for values in itertools.product(*line.values())
        ]


class GridEntry(msgspec.Struct, kw_only=True):
    score: float | None
    hyperparameters: Hyperparameters | None
    date: str
    grid: Grid
    duration: str
    # Only in our files.
    score_std: float | None = None
    scores_test: list[float | None] = []
    chosen_by_fold: list[Hyperparameters] = []
    splitting: Splitting | None = None

    @classmethod
    def of(cls, trial: Trial, source: GridInput) -> Self:
        """The mean outer score, and the combination with the best mean inner score."""
        folds, score_name = trial.results(), trial.design.score
        combinations = source.combinations(trial.dataset.name)
        inner = list(map(fmean, zip(*(fold.inner_scores for fold in folds), strict=True)))
        scores_test = [fold.test.score for fold in folds]
        score, score_std = mean_and_deviation(scores_test)
        return cls(
            score=score,
            hyperparameters=combinations[first_best(inner, score_name)],
            date=_now(),
            grid=source.grid(trial.dataset.name),
            duration=_duration([trial]),
            score_std=score_std,
            scores_test=scores_test,
            chosen_by_fold=[combinations[first_best(f.inner_scores, score_name)] for f in folds],
            splitting=splitting_of(trial.dataset),
        )


class GridOutput(msgspec.Struct, kw_only=True):
    model: str
    score: str
    discretize: bool
    stratified: bool
    n_folds: int
    seeds: list[int]
    date: str
    nested: int
    platform: str
    duration: str
    # Only in our files.
    discretization_algorithm: str = ""
    smooth_strategy: str = ""
    drop_missing: bool | None = None

    results: dict[str, GridEntry]

    @classmethod
    def of(
        cls,
        trials: Sequence[Trial],
        source: GridInput,
        *,
        nested: int,
        machine: str,
        drop_missing: bool,
    ) -> Self:
        design = trials[0].design
        return cls(
            model=trials[0].job.model.platform_name,
            score=design.score,
            discretize=design.discretize,
            stratified=design.stratified,
            n_folds=design.folds,
            seeds=list(design.seeds),
            date=_now(),
            nested=nested,
            platform=machine,
            duration=_duration(trials),
            discretization_algorithm=design.discretizer,
            smooth_strategy=design.smoothing.name,
            drop_missing=drop_missing,
            results={trial.dataset.name: GridEntry.of(trial, source) for trial in trials},
        )

    def complete(self, scores: ResultFile) -> None:
        """Give the result file of the same search what it chose."""
        for result in scores.results:
            entry = self.results[result.dataset]
            result.hyperparameters = result.hyperparameters | (entry.hyperparameters or {})
            result.tuning, result.grid = "nested", entry.grid
            result.chosen_by_fold = entry.chosen_by_fold

    def save(self, path: Path) -> Path | None:
        """Add these data sets to the file's. A file of other settings is moved: returns where."""
        merged, moved = self, None
        if path.exists():
            if (earlier := self._continued_results(path)) is not None:
                merged = msgspec.structs.replace(self, results=earlier | self.results)
            else:
                names = (path.with_suffix(f".{number}.json") for number in itertools.count(1))
                moved = path.rename(next(name for name in names if not name.exists()))
        write_atomically(path, msgspec.json.format(msgspec.json.encode(merged), indent=4) + b"\n")
        return moved

    def _continued_results(self, path: Path) -> dict[str, GridEntry] | None:
        try:
            earlier = read_json(path, GridOutput)
        except InputError:
            return None
        own = {"date": self.date, "duration": self.duration, "results": self.results}
        return earlier.results if msgspec.structs.replace(earlier, **own) == self else None


def _now() -> str:
    return f"{datetime.now():%Y-%m-%d %H:%M:%S}"


def _duration(trials: Sequence[Trial]) -> str:
    seconds = sum(fold.train_time + fold.test_time for trial in trials for fold in trial.results())
    size, unit = (3600, "h") if seconds > 3600 else (60, "m") if seconds > 60 else (1, "s")
    return f"{seconds / size:.2f} {unit}"
