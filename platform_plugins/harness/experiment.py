"""Running jobs on every fold of their data sets, without repeating finished work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock

from platform_plugins.arrays import grouped
from platform_plugins.datasets import Dataset
from platform_plugins.harness.checkpoints import FOLDER, Checkpoints, data_digest, job_key
from platform_plugins.harness.design import Design, Split
from platform_plugins.harness.evaluation import FoldResult
from platform_plugins.harness.tasks import Answer, Job, Runner, Task, Work


@dataclass(eq=False)
class Trial:
    """One job on one data set, and what has come of it so far."""

    dataset: Dataset
    data_digest: str
    job: Job
    design: Design
    checkpoints: Checkpoints | None
    is_swept: bool  # whether others differ from it only in their discretizers
    answers: dict[Split, Answer] = field(default_factory=dict)

    @property
    def name(self) -> str:
        coding = f" with {self.design.discretizer}" if self.is_swept else ""
        return f"{self.job.model.name} on {self.dataset.name}{coding}"

    def is_over(self) -> bool:
        return len(self.answers) == len(self.design.seeds) * self.design.folds

    def results(self) -> list[FoldResult]:
        return [answer for answer in self._in_order() if isinstance(answer, FoldResult)]

    def failure(self) -> str | None:
        """Why a finished trial has no score, if it has none."""
        for answer in self._in_order():
            if isinstance(answer, str):
                return answer
        if all(result.test.score is None for result in self.results()):
            return f"{self.design.score} is undefined, because each test fold holds one class"
        return None

    def _in_order(self) -> list[Answer]:
        return [self.answers[split] for split in self.design.splits()]


class Experiment:
    def __init__(self, folder: Path | None) -> None:
        """Finished folds are kept inside `folder`, if there is one, until they are saved."""
        self.trials: list[Trial] = []
        self._folder, self._lock = folder, Lock()

    def add(self, dataset: Dataset, designs: Sequence[Design], jobs: Sequence[Job]) -> None:
        """Plan each job under each design, taking over the folds that an earlier run finished."""
        digest = data_digest(dataset)
        for design in (design.suited_to(dataset) for design in designs):
            for job in jobs:
                key = job_key(job, design, dataset, digest)
                kept = Checkpoints(self._folder / FOLDER, key) if self._folder else None
                trial = Trial(dataset, digest, job, design, kept, is_swept=len(designs) > 1)
                for split in design.splits():
                    if result := kept and kept.load(split):
                        trial.answers[split] = result
                self.trials.append(trial)

    def run(self, runner: Runner, advance: Callable[[Trial], None]) -> None:
        """`advance` hears of every fold that a trial finishes."""
        tasks = []
        for trials in grouped(self.trials, lambda trial: (trial.dataset, trial.design)):
            dataset, design = trials[0].dataset, trials[0].design
            for split in design.splits():
                if waiting := [trial for trial in trials if split not in trial.answers]:
                    work = Work(design, *split, [trial.job for trial in waiting])
                    receivers = [partial(self._receive, t, split, advance) for t in waiting]
                    tasks.append(Task(dataset, work, receivers))
        if tasks:
            runner(tasks)

    def _receive(
        self, trial: Trial, split: Split, advance: Callable[[Trial], None], answer: Answer
    ) -> None:
        if trial.checkpoints and isinstance(answer, FoldResult):
            trial.checkpoints.store(split, answer)
        with self._lock:
            trial.answers[split] = answer
            advance(trial)
