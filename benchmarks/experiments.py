"""The costs of the commands themselves."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path

import numpy as np

from benchmarks.timing import Summary, Table, duration, seconds
from platform_plugins.core.mdlp import mdlp_cuts


def _cost(folder: Path, line: str) -> float:
    """A command's processor seconds, with its start."""
    command = [sys.executable, "-c", "from platform_plugins.cli import main; main()", *line.split()]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=folder, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{line} failed")
    return usage.ru_utime + usage.ru_stime


def _in_a_folder(section: Callable[[Path], None]) -> Callable[[Summary], None]:
    @wraps(section)
    def run(summary: Summary) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            section(Path(scratch))

    return run


def _write_table(path: Path, rows: int, classes: int) -> None:
    rng = np.random.default_rng(0)
    y = rng.permutation(rows) % classes
    lines = (f"{rng.normal(label):.2f},{rng.normal():.2f},k{label}" for label in y)
    path.write_text("\n".join(["a,b,class", *lines]))


@_in_a_folder
def start_up(folder: Path) -> None:
    table = Table("A 500-row CSV", ["Command", "Time"])
    _write_table(folder / "small.csv", 500, 3)
    _cost(folder, "train small.csv -m AdaBoost -o small.npz")
    for line in ("run -d small.csv -m AdaBoost", "predict small.npz small.csv"):
        table.row([line, duration(min(_cost(folder, line) for _ in range(5)))])


@_in_a_folder
def many_classes(folder: Path) -> None:
    table = Table("run, five rows a class", ["Classes", "Model", "Time", "Result file"])
    for classes in (2_000, 10_000):
        _write_table(folder / "many.csv", 5 * classes, classes)
        for model in ("DecisionTree", "AdaBoost"):
            time = _cost(folder, f"run -d many.csv -m {model} -j 1 --folder many")
            [result] = (folder / "many").iterdir()
            size = f"{result.stat().st_size / 1000:.0f} KB"
            table.row([f"{classes:,}", model, duration(time), size])
            result.unlink()


def peeled_columns(summary: Summary) -> None:
    table = Table("MDLP, labels alternating in blocks of 30", ["Rows", "Time"])
    for rows in (100_000, 1_000_000, 10_000_000):
        values, y = np.arange(rows, dtype=np.float32), np.arange(rows, dtype=np.int32) // 30 % 2
        table.row([f"{rows:,}", duration(seconds(partial(mdlp_cuts, values[None], y)))])
