"""How many threads a call into the core may use."""

import os

_SMALL_JOB = 50_000  # cells; below this, even asking the system for the cores is a cost
_MOST_THREADS = 1024


def thread_count(n_jobs: int | None, cells: int) -> int:
    """None means the process's cores, capped by OMP_NUM_THREADS; -1 all, -2 all but one, ..."""
    if n_jobs is not None and n_jobs > 0:
        return min(n_jobs, _MOST_THREADS)
    if cells < _SMALL_JOB:
        return 1
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    if n_jobs is not None:
        return max(cores + 1 + n_jobs, 1)
    cap = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return max(min(cores, int(cap)), 1) if cap.isdecimal() else cores
