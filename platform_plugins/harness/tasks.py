"""The unit of work that goes to a core or a cluster: one fold of one data set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import TypeAlias

from platform_plugins.datasets import Dataset
from platform_plugins.errors import InputError
from platform_plugins.harness.design import Design
from platform_plugins.harness.evaluation import Evaluation, FoldResult
from platform_plugins.harness.search import Search

# A plugin may fail in any way, and must not take the other models down.
PLUGIN_FAILURES = (Exception, SystemExit)


# What to do with each fold. Its repr must show everything that affects the result.
Job: TypeAlias = Evaluation | Search
Answer: TypeAlias = FoldResult | str  # the text says why the job failed


@dataclass(frozen=True)
class Work:
    """Everything but the data, which a cluster is sent only once."""

    design: Design
    seed: int
    number: int
    jobs: Sequence[Job]

    def run(self, dataset: Dataset) -> list[Answer]:
        """Prepare the fold once, and answer each job."""
        started = perf_counter()
        try:
            fold = self.design.fold(dataset, self.seed, self.number)
        except (InputError, MemoryError) as error:
            return self.fail(describe(error))
        preparing = perf_counter() - started
        answers: list[Answer] = []
        for job in self.jobs:
            try:
                result = job.run(fold, self.design, self.seed)
            except PLUGIN_FAILURES as error:
                answers.append(describe(error))
            else:
                result.train_time += preparing  # as the platform counts it
                answers.append(result)
        return answers

    def fail(self, reason: str) -> list[Answer]:
        return [reason for _ in self.jobs]


@dataclass(frozen=True)
class Task:
    dataset: Dataset
    work: Work
    receivers: Sequence[Callable[[Answer], None]]  # one for each job

    def finish(self, answers: list[Answer]) -> None:
        """To be called in this process, from any thread."""
        for receive, answer in zip(self.receivers, answers, strict=True):
            receive(answer)

    def separately(self) -> list["Task"]:
        """A task for each job."""
        return [
            Task(self.dataset, replace(self.work, jobs=[job]), [receiver])
            for job, receiver in zip(self.work.jobs, self.receivers, strict=True)
        ]


Runner: TypeAlias = Callable[[Sequence[Task]], None]


def describe(error: BaseException) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
