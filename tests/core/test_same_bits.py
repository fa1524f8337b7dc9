"""How a call runs, and how X lies in memory, change no bit of a model or a prediction."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from platform_plugins.core import native
from platform_plugins.core.settings import Settings
from platform_plugins.core.threads import thread_count
from platform_plugins.core.training import Booster, Encoded
from tests.core.problems import boosted, grown, random_problem, same_bits, small_codes, unaligned

TYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "g", ">i4", ">f8"]


def layouts(X):
    """Arrays equal to X."""
    yield from (X, np.asfortranarray(X), unaligned(X), unaligned(X.T).T)
    yield np.frombuffer(X.tobytes(), X.dtype).reshape(X.shape)  # read-only
    for order in "CF":
        yield X[::-1].copy(order)[::-1]
        yield X[:, ::-1].copy(order)[:, ::-1]
        yield np.repeat(np.repeat(X, 2, axis=0), 3, axis=1).copy(order)[::2, ::3]


# Each is large enough that every stage which it reaches is shared among threads.
@pytest.mark.parametrize(
    ("make_problem", "max_bins", "depth"),
    [
        pytest.param(lambda: small_codes(0, 160_000, [4] * 20, 2), None, 3, id="many rows"),
        pytest.param(lambda: small_codes(0, 400, [200] * 1500, 5), None, 6, id="many features"),
        pytest.param(lambda: random_problem(1, 30_000, 12), 255, 4, id="quantile bins"),
        pytest.param(lambda: random_problem(2, 30_000, 12), None, 4, id="sorted features"),
    ],
)
def test_kernels_and_threads(make_problem, max_bins, depth, each_kernel):
    problem = make_problem()
    expected = boosted(problem, max_bins, 6, depth)
    expected_tree = grown(problem, max_bins, depth + 2, 2, 3)
    probabilities, leaves = expected.probabilities(problem.X, 1), expected.leaves(problem.X, 1)
    for _ in each_kernel():
        for n_jobs in (1, 2, 5):
            forest = boosted(problem, max_bins, 6, depth, n_jobs=n_jobs)
            assert same_bits(forest, expected)
            assert same_bits(grown(problem, max_bins, depth + 2, 2, 3, n_jobs), expected_tree)
            assert np.array_equal(forest.probabilities(problem.X, n_jobs), probabilities)
            assert np.array_equal(forest.leaves(problem.X, n_jobs), leaves)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("copies", [1, 45], ids=["within a tile", "wider than a tile"])
def test_types_and_layouts(dtype, copies, each_kernel):
    problem = small_codes(0, 300, [2, 5, 100] * copies, 3)
    X = problem.X.astype(dtype)
    if X.dtype.kind == "f":
        X[0] = np.resize([0.5, -0.0, np.nan, 253, 254, 255, 256, -1, np.inf], 300)[problem.X[2]]
    elif X.dtype.kind != "b":
        limits = np.iinfo(dtype)
        extremes = np.array([limits.min, limits.max, limits.max // 2 + 1, 0, 1], dtype)
        X[0] = extremes[problem.y + problem.X[0]]
    problem = replace(problem, X=X.astype(np.float64), categorical=[False, True, False] * copies)
    expected = boosted(problem, None, 5, 3)
    probabilities = expected.probabilities(problem.X)
    for _ in each_kernel():
        for view in layouts(X):
            assert same_bits(boosted(replace(problem, X=view), None, 5, 3), expected)
            assert np.array_equal(expected.probabilities(view), probabilities)


@pytest.mark.parametrize("repeated", [np.s_[:1], np.s_[:, :1], np.s_[:1, :1]])
def test_broadcast_arrays(repeated):
    problem = small_codes(0, 300, [4] * 10, 2)
    view = np.broadcast_to(problem.X[repeated], problem.X.shape)
    forest, expected = (boosted(replace(problem, X=X), None, 5, 2) for X in (view, view.copy()))
    assert same_bits(forest, expected)
    assert np.array_equal(forest.probabilities(view), expected.probabilities(view.copy()))


@pytest.mark.parametrize("seed", range(6))
def test_boosters_that_share_rows_and_are_continued(seed):
    problem = random_problem(seed, 400, 5)
    data = Encoded(problem, Settings(max_bins=255))
    boosters = {depth: Booster(data, Settings(max_depth=depth)) for depth in (1, 3)}
    for done, rounds in pairwise([0, 1, 2, 9, 9, 60]):
        for depth, booster in boosters.items():
            whole = boosted(problem, 255, rounds, depth)
            added = whole.rounds(min(done, len(whole.trees)), rounds)
            assert same_bits(booster.boost(rounds, last=rounds == 60), added)


@pytest.mark.parametrize(
    ("n_jobs", "cap", "cells", "threads"),
    [
        (None, "", 10**6, 8),
        (None, "", 100, 1),
        (None, "3", 10**6, 3),
        (None, "3,2", 10**6, 3),
        (None, "64", 10**6, 8),
        (None, "many", 10**6, 8),
        (5, "1", 10**6, 5),
        (-1, "1", 10**6, 8),
        (-2, "", 10**6, 7),
        (-99, "", 10**6, 1),
    ],
)
def test_threads_on_eight_cores(n_jobs, cap, cells, threads, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr("platform_plugins.core.threads._quota", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", cap)
    assert thread_count(n_jobs, cells) == threads


def test_the_environment_can_choose_the_kernel():
    def run(name):
        script = "from platform_plugins.core import native; print(native.kernel)"
        environment = os.environ | {"PLATFORM_PLUGINS_KERNEL": name}
        command = [sys.executable, "-c", script]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert run("portable").stdout == "0\n"
    assert f"this processor runs {native.supported_kernels()}" in run("quantum").stderr
