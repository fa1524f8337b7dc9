"""What `run` and `grid` do alike: load, cross-validate, and account for whatever failed."""

import errno
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from platform_plugins.cli.options import DataChoice, RunningChoice
from platform_plugins.cli.terminal import explained, progress, tell, warn
from platform_plugins.datasets import Catalogue, Dataset
from platform_plugins.errors import InputError
from platform_plugins.harness.cluster import run_on_cluster
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import ALL_ROWS, Design
from platform_plugins.harness.experiment import Experiment, Trial
from platform_plugins.harness.tasks import PLUGIN_FAILURES, Runner, describe
from platform_plugins.harness.workers import run_locally
from platform_plugins.wording import listed, printable, shown


class Session:
    def __init__(self, running: RunningChoice, folder: Path | None) -> None:
        if folder and folder.is_file():
            raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(folder))
        self.experiment = Experiment(folder)
        self._running = running
        self._succeeded: list[Trial] = []
        self._failed: list[str] = []

    def models(self, names: Sequence[str]) -> list[ConfiguredModel]:
        models = []
        for name in names:
            try:
                models.append(ConfiguredModel.with_defaults(name))
            except PLUGIN_FAILURES as error:
                self.fail(name, describe(error))
        if not models:
            raise click.exceptions.Exit(1)
        return models

    def datasets(
        self, catalogue: Catalogue, names: Sequence[str], data: DataChoice, design: Design
    ) -> Iterator[Dataset]:
        sources: dict[str, str] = {}
        for name in names:
            try:
                dataset = catalogue.read(name, data)
                dataset = replace(dataset, name=printable(dataset.name))  # JSON must hold it
                if sources.setdefault(dataset.name, name) != name:
                    raise InputError(f"{sources[dataset.name]} has the same name; rename one")
                design.partition(dataset, ALL_ROWS, design.seeds[0])
            except (InputError, OSError, MemoryError) as error:
                self.fail(name, explained(error))
                continue
            for note in (*dataset.remarks(), *_notes_on_folds(dataset, design)):
                tell(f"Note: {dataset.name}: {note}")
            yield dataset

    def run(self) -> list[Trial]:
        """The trials that succeeded."""
        trials = self.experiment.trials
        total = sum(len(trial.design.splits()) for trial in trials)
        done = sum(len(trial.answers) for trial in trials)
        if done:
            tell(f"Continuing an interrupted run: {done} of {total} folds were finished.")
        with progress(done, total, self._running.quiet) as step:
            self.experiment.run(self._runner(), lambda t: step(t.name if t.is_over() else None))
        for trial in trials:
            if (reason := trial.failure()) is None:
                self._succeeded.append(trial)
            else:
                self.fail(trial.name, reason)
        return self._succeeded

    def fail(self, name: str, reason: str) -> None:
        self._failed.append(name)
        is_named = reason.lstrip("'").startswith(name)
        tell(f"Error: {reason}" if is_named else f"Error: {name}: {reason}")

    def close(self) -> None:
        """Call this once the results are saved. It ends the command if anything failed."""
        for trial in self._succeeded:
            if trial.checkpoints:
                trial.checkpoints.discard(trial.design.splits())
        if self._failed:
            if self._succeeded:
                tell(f"These failed, and have no results: {'; '.join(self._failed)}")
            raise click.exceptions.Exit(1)

    def _runner(self) -> Runner:
        if self._running.scheduler:
            return partial(run_on_cluster, address=self._running.scheduler, warn=warn)
        return partial(run_locally, cores=self._running.jobs)


def _notes_on_folds(dataset: Dataset, design: Design) -> Iterator[str]:
    if dataset.order_column is not None:
        seeds = "; as no seed changes them, they run once" if len(design.seeds) > 1 else ""
        yield f"each fold trains on the rows before its own by {shown(dataset.order_column)}{seeds}"
    if dataset.group_column is not None:
        yield f"no fold trains and tests on the same {shown(dataset.group_column)}"


def summary(*designs: Design) -> str:
    """Of designs that differ only in their discretizers."""
    design, discretizers = designs[0], listed(design.discretizer for design in designs)
    folds = f"{design.folds} {'stratified ' if design.stratified else ''}folds"
    seeds = f"seed{'s' * (len(design.seeds) > 1)} {' '.join(map(str, design.seeds))}"
    coding = f"discretized by {discretizers}" if design.discretize else "not discretized"
    return f"{design.score}, {folds}, {seeds}, {coding}"
