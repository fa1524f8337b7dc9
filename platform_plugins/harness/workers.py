"""Running tasks on this machine's cores.

This process starts on the tasks at once. If some are still waiting after a moment, a pool of
workers starts beside it, and takes tasks only when its imports are done. So a small job pays
nothing for the pool, and a large one does not wait for it.
"""

import os
import signal
import sys
import time
import warnings
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import Any

from threadpoolctl import threadpool_limits

from platform_plugins.core.threads import thread_count
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.tasks import Task
from platform_plugins.streams import outlive_readers

_SECONDS_ALONE = 0.5
_POLL_SECONDS = 0.05
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def run_locally(tasks: Sequence[Task], cores: int | None = None) -> None:
    """Processes times threads never exceeds `cores`."""
    cores = cores or thread_count(None, cells=sys.maxsize)
    processes, waiting = min(cores, len(tasks)), deque(tasks)
    drained, over = Event(), Event()

    def assist() -> list[Task]:
        is_needed = processes > 1 and not drained.wait(_SECONDS_ALONE)
        return _in_workers(waiting, processes - 1, over) if is_needed else []

    with _thread_limit(cores // processes), ThreadPoolExecutor(1) as background:
        try:
            assisting = background.submit(assist)
            while task := _take(waiting):
                task.finish(task.work.run(task.dataset))
            drained.set()
            lost = assisting.result()
            background.submit(_retry, lost, processes, over).result()
        finally:
            drained.set()
            over.set()


def _retry(lost: list[Task], workers: int, over: Event) -> None:
    """Never in this process, which a task might kill too.

    Most of the tasks only shared a pool with the worker that died. A job that is lost again gets a
    last try alone, with all of the memory and nothing else to blame.
    """
    together = deque(lost)
    lost = _in_workers(together, min(workers, len(lost)), over)
    alone = deque(single for task in (*lost, *together) for single in task.separately())
    for task in (*_in_workers(alone, 1, over), *alone):
        task.finish(task.work.fail("its process crashed or ran out of memory"))


def _take(waiting: deque[Task]) -> Task | None:
    with suppress(IndexError):
        return waiting.popleft()
    return None


def _in_workers(waiting: deque[Task], workers: int, over: Event) -> list[Task]:
    """Returns the tasks that were under way when a worker died, which breaks its whole pool."""
    lost: list[Task] = []
    while waiting and not over.is_set():
        models = {job.model.name: job.model for task in waiting.copy() for job in task.work.jobs}
        pool, running = _new_pool(workers, models.values()), dict[Any, Task | None]()
        try:
            running = {pool.submit(int): None for _ in range(workers)}  # done once they have begun
            while (waiting or any(running.values())) and not over.is_set():
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    answers = future.result()
                    if task := running.pop(future):
                        task.finish(answers)
                    if task := _take(waiting):
                        running[future] = task  # so that it counts as lost if `submit` fails
                        running[pool.submit(task.work.run, task.dataset)] = running.pop(future)
        except BrokenExecutor:
            if not any(running.values()):
                warnings.warn("a worker process died as it started", stacklevel=1)
                break
            lost += filter(None, running.values())
        finally:
            pool.shutdown(kill_workers=True)
    return lost


@contextmanager
def _thread_limit(threads: int) -> Iterator[None]:
    """Workers, and libraries yet to load, read the environment; loaded ones have to be told."""
    before = {name: os.environ[name] for name in _THREAD_VARIABLES if name in os.environ}
    with threadpool_limits(threads):
        os.environ.update(dict.fromkeys(_THREAD_VARIABLES, str(threads)))
        try:
            yield
        finally:
            for name in _THREAD_VARIABLES:
                del os.environ[name]
            os.environ.update(before)


def _new_pool(workers: int, models: Iterable[ConfiguredModel]) -> Any:
    from multiprocessing import resource_tracker

    from joblib.externals.loky import ProcessPoolExecutor  # slower to import than a small run

    pool = ProcessPoolExecutor(workers, initializer=_begin, initargs=[os.getpid(), list(models)])
    # Workers inherit this thread's signal mask, and so leave Ctrl-C to us from the start.
    resource_tracker.ensure_running()  # which would otherwise start later, and reset the mask
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return pool


def _begin(parent: int, models: list[ConfiguredModel]) -> None:
    def die_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_SECONDS)
        os._exit(1)

    outlive_readers()
    Thread(target=die_with_parent, daemon=True).start()
    for model in models:
        model.create()
