"""Timing calls, and printing the figures as Markdown."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import geometric_mean

_SECONDS_PER_FIGURE = 0.25


def seconds(
    call: Callable[[], object], repeats: int = 1, clock: Callable[[], float] = time.process_time
) -> float:
    """The least CPU time of the calls that fit in a quarter of a second, or of `repeats`."""
    best, spent, calls = math.inf, 0.0, 0
    while calls < repeats or spent < _SECONDS_PER_FIGURE:
        start = clock()
        call()
        elapsed = clock() - start
        best, spent, calls = min(best, elapsed), spent + elapsed, calls + 1
    return best


wall_seconds = partial(seconds, clock=time.perf_counter)  # for threads and other processes


def duration(value: float) -> str:
    scale, unit = (1, "s") if value >= 1 else (1e3, "ms") if value >= 1e-3 else (1e6, "µs")
    return f"{float(f'{value * scale:.3g}'):g} {unit}"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.1f}x" if ratio >= 3 else f"{ratio:.2f}x"


class Table:
    """Prints each row as soon as it is measured."""

    def __init__(self, title: str, headings: Sequence[str]) -> None:
        print(f"\n### {title}\n")
        self.row(headings)
        self.row(["---", *["--:"] * (len(headings) - 1)])

    def row(self, cells: Iterable[object]) -> None:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)


class Summary:
    """Collects ratios, and gives each path's least and mean in the end."""

    def __init__(self) -> None:
        self._ratios: dict[str, list[float]] = {}

    def add(self, path: str, ratio: float) -> str:
        self._ratios.setdefault(path, []).append(ratio)
        return times(ratio)

    def report(self) -> None:
        if self._ratios:
            table = Table("Summary", ["Path", "Least", "Geometric mean"])
            for path, ratios in self._ratios.items():
                table.row([path, times(min(ratios)), times(geometric_mean(ratios))])
