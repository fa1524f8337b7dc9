"""`n_jobs=None` stays within threadpoolctl's limits and a container's quota."""

import os

import pytest
from threadpoolctl import threadpool_limits

from platform_plugins.core import threads
from platform_plugins.core.threads import thread_count

LARGE = 10**9


@pytest.fixture(autouse=True)
def eight_cores(monkeypatch, tmp_path):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(threads, "_CGROUP", tmp_path)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    threads._quota.cache_clear()
    yield
    threads._quota.cache_clear()


def test_limits_nest_and_end(monkeypatch):
    with threadpool_limits(3):
        with threadpool_limits(1, user_api="openmp"):
            assert [thread_count(n_jobs, LARGE) for n_jobs in (None, 4, -1)] == [1, 4, 8]
        assert thread_count(None, LARGE) == 3
    with threadpool_limits(1, user_api="blas"):
        assert thread_count(None, LARGE) == 8
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert thread_count(None, LARGE) == 2


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "250000 100000\n"}, 3),
        ({"cpu.max": "5000 100000\n"}, 1),
        ({"cpu.max": "max 100000\n"}, 8),
        ({"cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 2),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 8),
    ],
)
def test_a_containers_quota(tmp_path, files, cores):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert thread_count(None, LARGE) == thread_count(-1, LARGE) == cores
