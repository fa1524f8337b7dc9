"""Running jobs on every fold of their data sets, without repeating finished work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from threading import Lock

from platform_plugins.datasets import Dataset
from platform_plugins.harness.checkpoints import Checkpoints, data_digest, job_key
from platform_plugins.harness.design import Design
from platform_plugins.harness.evaluation import FoldResult
from platform_plugins.harness.tasks import Answer, Job, Runner, Task, Work


@dataclass(eq=False)
class Trial:
    """One job on one data set, and what has come of it so far."""

    dataset: Dataset
    data_digest: str
    job: Job
    design: Design
    key: str
    is_swept: bool  # whether others differ from it only in their discretizers
    answers: dict[tuple[int, int], Answer] = field(default_factory=dict)  # by seed and fold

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
    def __init__(self, checkpoints: Checkpoints) -> None:
        self.checkpoints = checkpoints
        self._sharing_folds: list[list[Trial]] = []
        self._lock = Lock()

    @property
    def trials(self) -> list[Trial]:
        return [trial for trials in self._sharing_folds for trial in trials]

    def add(self, dataset: Dataset, designs: Sequence[Design], jobs: Sequence[Job]) -> None:
        """Plan each job under each design, taking over the folds that an earlier run finished."""
        digest = data_digest(dataset)
        for design in (design.suited_to(dataset) for design in designs):
            self._sharing_folds.append([])
            for job in jobs:
                key = job_key(job, design, dataset, digest)
                trial = Trial(dataset, digest, job, design, key, is_swept=len(designs) > 1)
                for split in design.splits():
                    if result := self.checkpoints.load(key, *split):
                        trial.answers[split] = result
                self._sharing_folds[-1].append(trial)

    def run(self, runner: Runner, advance: Callable[[Trial], None]) -> None:
        """`advance` hears of every fold that a trial finishes."""
        tasks = []
        for trials in self._sharing_folds:
            dataset, design = trials[0].dataset, trials[0].design
            for split in design.splits():
                if waiting := [trial for trial in trials if split not in trial.answers]:
                    work = Work(design, *split, [trial.job for trial in waiting])
                    receivers = [partial(self._receive, t, split, advance) for t in waiting]
                    tasks.append(Task(dataset, work, receivers))
        if tasks:
            runner(tasks)

    def _receive(
        self, trial: Trial, split: tuple[int, int], advance: Callable[[Trial], None], answer: Answer
    ) -> None:
        if isinstance(answer, FoldResult):
            self.checkpoints.store(trial.key, *split, answer)
        with self._lock:
            trial.answers[split] = answer
            advance(trial)
