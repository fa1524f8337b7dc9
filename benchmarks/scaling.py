"""How time and memory change with threads, size and instruction set."""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial, wraps
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn import ensemble

from benchmarks import workloads
from benchmarks.contenders import ours
from benchmarks.timing import Summary, Table, duration, seconds, times, wall_seconds
from benchmarks.workloads import generated
from platform_plugins.core import native
from platform_plugins.sklearn import AdaBoostClassifier, DecisionTreeClassifier


def threads(summary: Summary) -> None:
    table = Table("Two threads", ["Workload", "Depth", "One thread", "Two threads"])
    for classes, states, depths in [(2, 5, (1, 3, 8)), (10, 5, (3,)), (2, None, (3,))]:
        data = generated(1_000_000, 50, classes, states)
        for depth in depths:
            one, two = (
                wall_seconds(partial(ours, data, depth, n_jobs=n), repeats=2) for n in (1, 2)
            )
            ratio = summary.add("fit, two threads against one", one / two)
            table.row([data, depth, duration(one), ratio])


def growth(summary: Summary) -> None:
    table = Table("Growth", ["Rows x features, rounds", "Stumps", "Step", "Depth 3", "Step"])
    for series in [
        [(10**power, 50, 100) for power in (3, 4, 5, 6, 7)],
        [(10_000, 10**power, 100) for power in (1, 2, 3, 4)],
        [(10_000, 50, 10**power) for power in (1, 2, 3)],
    ]:
        before: dict[int, float] = {}
        for rows, features, rounds in series:
            data, cells = generated(rows, features, 2, states=5), []
            for depth in (1, 3):
                now = seconds(partial(ours, data, depth, n_estimators=rounds), repeats=2)
                cells += [duration(now), times(now / before[depth]) if depth in before else ""]
                before[depth] = now
            table.row([f"{rows:,} x {features:,}, {rounds:,}", *cells])


def _on_linux(section: Callable[[Summary], None]) -> Callable[[Summary], None]:
    if Path("/proc/self/clear_refs").exists():
        return section
    return wraps(section)(lambda _: print("\nPeak memory is measured on Linux only."))


def _peak_bytes_since_reset() -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def _reset_peak() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return _peak_bytes_since_reset()


def _in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """A new process has no freed memory to reuse unseen."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _measure_memory(depth: int) -> list[int]:
    data = generated(10_000_000, 50, 2, states=5)
    before = _reset_peak()
    model = ours(data, depth, n_estimators=10)
    fit = _peak_bytes_since_reset() - before
    before = _reset_peak()
    output = model.predict_proba(data.X)
    return [data.X.nbytes, fit, output.nbytes, _peak_bytes_since_reset() - before]


@_on_linux
def memory(summary: Summary) -> None:
    headings = ["Depth", "int32 input", "Extra in fit", "Probabilities", "Extra in predict_proba"]
    table = Table("Peak memory on 10,000,000 x 50", headings)
    for depth in (1, 8):
        sizes = _in_new_process(_measure_memory, depth)
        table.row([depth, *(f"{size / 1e6:,.0f} MB" for size in sizes)])


def _measure_fit(model: Any, X: Any, y: Any) -> tuple[float, int]:
    before, start = _reset_peak(), time.process_time()
    model.fit(X, y)
    return time.process_time() - start, _peak_bytes_since_reset() - before


def _many_classes(model: Any) -> tuple[float, int]:
    rng, y = np.random.default_rng(271), np.arange(32_000) % 1000
    X = rng.standard_normal((32_000, 1000), np.float32)
    X[:, :10] += 2 * rng.standard_normal((1000, 10), np.float32)[y]
    return _measure_fit(model, X, y)


@_on_linux
def classes(summary: Summary) -> None:
    headings = ["Model", "max_bins", "Time", "Extra memory", "Over the float32 input"]
    table = Table("1,000 classes on 32,000 x 1,000", headings)
    for max_bins in (255, None):
        for name, model in {
            "five stumps": AdaBoostClassifier(n_estimators=5, max_bins=max_bins, n_jobs=1),
            "a tree of depth 8": DecisionTreeClassifier(max_depth=8, max_bins=max_bins, n_jobs=1),
        }.items():
            took, size = _in_new_process(_many_classes, model)
            table.row(
                [name, max_bins, duration(took), f"{size / 1e6:,.0f} MB", times(size / 128e6)]
            )


def _sparse_rows(class_count: int, model: Any) -> tuple[float, int]:
    rng = np.random.default_rng(271)
    cells = rng.integers([[20_000], [40_000]], size=(2, 1_600_000), dtype=np.int32)
    X = csr_array((rng.random(1_600_000), tuple(cells)))
    y = (X[:, :2000] @ rng.standard_normal((2000, class_count))).argmax(axis=1)
    return _measure_fit(model, X, y)


@_on_linux
def sparse(summary: Summary) -> None:
    headings = ["Classes", "Ours", "scikit-learn", "Extra bytes a non-zero"]
    table = Table("100 stumps on sparse 20,000 x 40,000, 0.2% full", headings)
    for count in (2, 20):
        model = AdaBoostClassifier(n_estimators=100, n_jobs=1)
        took, size = _in_new_process(_sparse_rows, count, model)
        peer = 10 * _sparse_rows(count, ensemble.AdaBoostClassifier(n_estimators=10))[0]
        ratio = summary.add("fit, sparse stumps, against scikit-learn", peer / took)
        table.row([count, duration(took), ratio, round(size / 1.6e6)])


def kernels(summary: Summary) -> None:
    names, best = native.supported_kernels(), native.kernel
    table = Table("Instruction sets", ["Workload", "Call", *reversed(names)])
    real = list(workloads.real())[-2]
    for data in (
        workloads.discretized(real),
        generated(200_000, 50, 2, 5),
        generated(30_000, 20, 2),
    ):
        calls = {f"fit, depth {depth}": partial(ours, data, depth) for depth in (1, 3, 8)}
        calls["predict_proba, depth 3"] = partial(ours(data, 3).predict_proba, data.X)
        for label, call in calls.items():
            cells = []
            for native.kernel in reversed(range(len(names))):
                cells.append(duration(seconds(call, repeats=2)))
            native.kernel = best
            table.row([data, label, *cells])
