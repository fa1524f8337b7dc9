"""How time and memory change with threads, size and instruction set."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from benchmarks import workloads
from benchmarks.contenders import ours
from benchmarks.timing import Table, Targets, duration, seconds, times
from benchmarks.workloads import generated
from platform_plugins.core import native


def threads(targets: Targets) -> None:
    table = Table("Two threads", ["Workload", "Depth", "One thread", "Two threads"])
    for classes, states, depths in [(2, 5, (1, 3, 8)), (10, 5, (1, 3)), (2, None, (1, 6))]:
        data = generated(1_000_000, 50, classes, states)
        for depth in depths:
            one, two = (seconds(partial(ours, data, depth, n_jobs=n), repeats=3) for n in (1, 2))
            ratio = targets.add("fit, two threads against one", one / two, 1.6)
            table.row([data, depth, duration(one), ratio])


def growth(targets: Targets) -> None:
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


def _peak_bytes_since_reset() -> int:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024


def _reset_peak() -> int:
    Path("/proc/self/clear_refs").write_text("5")
    return _peak_bytes_since_reset()


def _measure_memory(depth: int) -> list[int]:
    data = generated(10_000_000, 50, 2, states=5)
    before = _reset_peak()
    model = ours(data, depth, n_estimators=10)
    fit = _peak_bytes_since_reset() - before
    before = _reset_peak()
    output = model.predict_proba(data.X)
    return [data.X.nbytes, fit, output.nbytes, _peak_bytes_since_reset() - before]


def memory(targets: Targets) -> None:
    if not Path("/proc/self/clear_refs").exists():
        print("\nPeak memory is measured on Linux only.")
        return
    headings = ["Depth", "int32 input", "Extra in fit", "Probabilities", "Extra in predict_proba"]
    table = Table("Peak memory on 10,000,000 x 50", headings)
    for depth in (1, 8):
        # A new process has no freed memory to reuse unseen.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            sizes = pool.submit(_measure_memory, depth).result()
        table.row([depth, *(f"{size / 1e6:,.0f} MB" for size in sizes)])


def kernels(targets: Targets) -> None:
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
