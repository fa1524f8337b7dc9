"""A run: one model on one data set, as a result file records it."""

import json
import shlex
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np

from platform_plugins.comparison.confusions import Confusions
from platform_plugins.comparison.options import flag
from platform_plugins.harness.results import LANGUAGE, DatasetResult, ResultFile, TuningKind
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import printable

PLATFORM_SPLIT = "platform"
_UNREAD = msgspec.Raw(b"[]")


class StoredResult(DatasetResult, kw_only=True):
    """Most of a file's bytes are decoded only on request."""

    confusion_matrices: msgspec.Raw = _UNREAD  # type: ignore[assignment]
    confusion_matrices_train: msgspec.Raw | msgspec.UnsetType = msgspec.UNSET  # type: ignore[assignment]
    confusion_cells: msgspec.Raw = _UNREAD  # type: ignore[assignment]


class StoredFile(ResultFile, kw_only=True):
    results: list[StoredResult]  # type: ignore[assignment]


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
    file: StoredFile
    result: StoredResult
    score_name: str  # of `result`, which is not always the one that the file names
    tuning: TuningKind | None
    folds_in_order: bool
    is_rescored: bool = False

    @cached_property
    def dataset(self) -> str:
        return printable(self.result.dataset)

    @property
    def saved(self) -> str:
        return f"{self.file.date} {self.file.time}"

    @property
    def source(self) -> str:
        """The program that made the run."""
        return "run" if self.file.language == LANGUAGE else "b_main"

    @cached_property
    def protocol(self) -> Protocol:
        file = self.file
        source = self.source if self.score_name == "roc-auc-ovr" else None
        seeds = tuple(sorted(file.seeds))
        return Protocol(self.score_name, file.folds, file.stratified, seeds, source)

    @property
    def discretizer(self) -> str:
        return self.file.discretization_algorithm if self.file.discretized else "none"

    @property
    def split(self) -> str:
        """How the rows were dealt into folds, as `--split` takes it."""
        if not (splitting := self.result.splitting):
            return PLATFORM_SPLIT
        groups = f" and grouped by {splitting.grouped_by}" if splitting.grouped_by else ""
        return printable(f"{splitting.kind} by {splitting.column}{groups}")

    @property
    def test_to_train(self) -> float:
        """A fold's test rows over its training rows, on average."""
        splitting, folds = self.result.splitting, self.file.folds
        return 2 / (folds + 1) if splitting and splitting.kind == "ordered" else 1 / (folds - 1)

    @cached_property
    def shape(self) -> tuple[int, int, int]:
        return self.result.samples, self.result.features, self.result.classes

    @cached_property
    def merit(self) -> float:
        """The score, signed so that more is better; NaN if it is null."""
        score = self.result.score
        return np.nan if score is None else SCORES[self.score_name].sign * score

    @property
    def predict_seconds(self) -> float:
        """Where prediction was not timed alone, the time to predict and score."""
        seconds = self.result.predict_time
        return self.result.test_time if seconds is None else seconds

    def pairs_with(self, other: "Run") -> bool:
        """Whether both have a score, on the same rows as far as the files tell."""
        own, theirs = self.result, other.result
        return (
            own.score is not None
            and theirs.score is not None
            and self.shape == other.shape
            and (own.data_digest or theirs.data_digest) == (theirs.data_digest or own.data_digest)
        )

    def seeds_and_folds(self) -> list[tuple[int, int]]:
        """Which fold each of the scores belongs to. Empty if the file does not tell."""
        seeds, folds = self.file.seeds, self.file.folds
        if not self.folds_in_order or len(self.result.fold_scores()) != len(seeds) * folds:
            return []
        return [(seed, number) for seed in seeds for number in range(folds)]

    def merit_by_fold(self) -> dict[tuple[int, int], float]:
        scores = zip(self.seeds_and_folds(), self.result.fold_scores(), strict=False)
        return {key: SCORES[self.score_name].sign * s for key, s in scores if s is not None}

    @cached_property
    def confusions(self) -> Confusions | None:
        """None unless the file has sound ones; `b_main` records them only if it discretizes."""
        result = self.result
        try:
            if result.labels:
                return Confusions.from_cells(result.confusion_cells, result.labels)
            return Confusions.from_matrices(result.confusion_matrices)
        except ValueError:
            return None

    def scored_by(self, name: str) -> Self | None:
        """The run with this score, computed from its confusion matrices if need be."""
        if name == self.score_name:
            return self
        of_counts = SCORES[name].of_counts
        if not (of_counts and self.confusions):
            return None
        tallies = self.confusions.by_fold()
        if len(tallies.actual) < 2 or not tallies.actual.any(axis=1).all():
            return None
        scores = list(map(of_counts, *tallies))
        result = msgspec.structs.replace(
            self.result,
            score=float(np.mean(scores)),
            score_std=float(np.std(scores, ddof=1)),
            scores_test=scores,
            undefined_folds=[],
            copies=None,
        )
        return replace(self, result=result, score_name=name, is_rescored=True)

    def command(self) -> str:
        """The command that makes the run's file again, in the same folder."""
        command = self.file.command or self._b_main_command()
        if " --folder " in command or self.tuning == "nested":  # grid's folder holds its input
            return command
        return f"{command} {flag('folder', self.path.parent)}"

    def _b_main_command(self) -> str:
        """`b_main` records no command, but most of its options."""
        file = self.file
        words = ["b_main", "--datasets", *(result.dataset for result in file.results)]
        score = file.score_name if self.is_rescored else self.score_name
        words += ["-m", file.model, "-s", score, "-f", str(file.folds)]
        words += ["--seeds", *map(str, file.seeds), "--title", file.title]
        words += ["--stratified"] * file.stratified
        words += ["--discretize", "--discretize-algo", self.discretizer] * file.discretized
        words += ["--smooth-strat", file.smooth_strategy] * bool(file.smooth_strategy)
        if self.tuning:
            words += ["--hyper-file", "FILE"]
        elif self.result.hyperparameters:
            words += ["--hyperparameters", json.dumps(self.result.hyperparameters)]
        return shlex.join(words)
