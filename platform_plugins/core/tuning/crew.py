"""Sharing self-tuning's tasks among threads. The core releases the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from types import TracebackType
from typing import Self, TypeVar

from platform_plugins.core.native import Control

Task = TypeVar("Task")
Result = TypeVar("Result")


class Crew:
    """Tasks call the core through `control`, so that an error or Ctrl-C stops them all."""

    def __init__(self, threads: int) -> None:
        self.control, self._threads = Control(1), threads
        self._pool = ThreadPoolExecutor(threads) if threads > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        if self._pool:
            self.control.cancel()
            self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
        """The results in order. Threads that get no task help inside the others'."""
        self.control.struct.threads = max(self._threads // max(len(tasks), 1), 1)
        if not self._pool or len(tasks) < 2:
            return list(map(work, tasks))
        futures = [self._pool.submit(work, task) for task in tasks]
        # Waking for each result in turn would take the GIL from the threads that work.
        for future in wait(futures, return_when=FIRST_EXCEPTION).done:
            future.result()
        return [future.result() for future in futures]
