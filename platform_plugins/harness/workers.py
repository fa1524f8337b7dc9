"""Running tasks on this machine's cores.

This process starts on the tasks at once. If some are still waiting after a moment, worker
processes start beside it, and take a task only when their imports are done. So a small job pays
nothing for them, and a large one does not wait for them.
"""

import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager, suppress
from multiprocessing import resource_tracker
from queue import Empty, Queue
from threading import Thread
from typing import Any, TypeVar

from joblib.externals import loky
from threadpoolctl import threadpool_limits

from platform_plugins.core.threads import thread_count
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.tasks import PLUGIN_FAILURES, Answer, Task, describe

_SECONDS_ALONE = 0.5
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")

T = TypeVar("T")


def usable_cores() -> int:
    """The cores that affinity, a container's quota and OMP_NUM_THREADS leave to this process."""
    return min(int(loky.cpu_count()), thread_count(None, cells=sys.maxsize))


def run_locally(tasks: Sequence[Task], cores: int | None = None) -> None:
    """Processes times threads never exceeds `cores`."""
    cores = cores or usable_cores()
    processes = min(cores, len(tasks))
    shift = _Shift(tasks)
    with _thread_limit(cores // processes), ThreadPoolExecutor(processes) as threads:
        try:
            assistants = [threads.submit(shift.assist) for _ in range(processes - 1)]
            while shift.do_next(lambda task: task.work.run(task.dataset)):
                pass
            shift.queue.join()
        finally:
            shift.over.set_result(None)
    for assistant in assistants:
        assistant.result()  # raises what `finish` raised there, such as a full disk


class _Shift:
    """The tasks that this process and its workers share."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        self.over: Future[Any] = Future()
        self.models = {job.model.name: job.model for task in tasks for job in task.work.jobs}
        self.queue: Queue[Task] = Queue()
        for task in tasks:
            self.queue.put(task)

    def do_next(self, answer: Callable[[Task], list[Answer]]) -> bool:
        """Finish one task, if any is waiting."""
        try:
            task = self.queue.get_nowait()
        except Empty:
            return False
        try:
            task.finish(answer(task))
        except BrokenExecutor:
            task.finish(task.work.fail("its process crashed or ran out of memory"))
            raise
        finally:
            self.queue.task_done()
        return True

    def assist(self) -> None:
        """Keep one worker process busy, and replace it if a task kills it."""
        wait([self.over], _SECONDS_ALONE)
        while not self.over.done() and not self.queue.empty():
            worker = _new_worker()
            try:
                if not self._warm_up(worker):
                    return
                self._feed(worker)
            finally:
                worker.shutdown(kill_workers=True)

    def _warm_up(self, worker: Executor) -> bool:
        try:
            self._call(worker, _import_models, list(self.models.values()))
        except PLUGIN_FAILURES as error:
            if not self.over.done():
                message = f"a worker could not start, so the run has a core less: {describe(error)}"
                warnings.warn(message, stacklevel=1)
            return False
        return True

    def _feed(self, worker: Executor) -> None:
        with suppress(BrokenExecutor, CancelledError):
            while self.do_next(lambda task: self._call(worker, task.work.run, task.dataset)):
                pass

    def _call(self, worker: Executor, function: Callable[[Any], T], argument: Any) -> T:
        answer = worker.submit(function, argument)
        wait([answer, self.over], return_when=FIRST_COMPLETED)
        if self.over.done():
            raise CancelledError
        return answer.result()


@contextmanager
def _thread_limit(threads: int) -> Iterator[None]:
    """Our core, and libraries yet to load, read the environment; loaded ones have to be told."""
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
    try:
        with threadpool_limits(threads):
            yield
    finally:
        for name in _THREAD_VARIABLES:
            del os.environ[name]
        os.environ.update(before)


def _new_worker() -> Any:
    worker = loky.ProcessPoolExecutor(1, initializer=_die_with, initargs=[os.getpid()])
    # Its process inherits this thread's signal mask, and so leaves Ctrl-C to us from the start.
    resource_tracker.ensure_running()  # which would otherwise start later, and reset the mask
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return worker


def _die_with(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _import_models(models: list[ConfiguredModel]) -> None:
    for model in models:
        model.create()
