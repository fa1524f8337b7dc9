"""How many threads a call into the core may use."""

import math
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import ClassVar

import threadpoolctl

from platform_plugins.version import VERSION

_SMALL_JOB = 50_000  # cells; below this, even asking the system for the cores is a cost
_MOST_THREADS = 1024
_CGROUP = Path("/sys/fs/cgroup")


def thread_count(n_jobs: int | None, cells: int) -> int:
    """None means the process's cores, within the limits set for OpenMP; -1 all, -2 all but one."""
    if n_jobs is not None and n_jobs > 0:
        return min(n_jobs, _MOST_THREADS)
    if cells < _SMALL_JOB:
        return 1
    if n_jobs is not None:
        return max(_cores() + 1 + n_jobs, 1)
    return min(_cores(), _Controller.limit or _environment_limit())


def _cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    return min(len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1, _quota())


@cache
def _quota() -> int:
    """A container's cores. joblib knows them too, but takes as long to import as a hundred fits."""
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):  # without a quota, these say "max" and -1
            quota, period = map(int, " ".join((_CGROUP / f).read_text() for f in files).split())
            if quota > 0:
                return math.ceil(quota / period)
    return _MOST_THREADS


def _environment_limit() -> int:
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(int(cap), 1) if cap.isdecimal() else _cores()


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    """Lets `threadpool_limits` govern the core, as it does a library that uses OpenMP."""

    user_api, internal_api = "openmp", "platform_plugins"
    filename_prefixes = ("_native.",)
    limit: ClassVar[int | None] = None

    def get_num_threads(self) -> int:
        return self.limit or _environment_limit()

    def set_num_threads(self, num_threads: int) -> None:
        # A limit ends by setting the earlier number, which must then follow the environment again.
        _Controller.limit = None if num_threads == _environment_limit() else max(num_threads, 1)

    def get_version(self) -> str:
        return VERSION


threadpoolctl.register(_Controller)
