"""Timing calls, and printing the figures as Markdown."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import geometric_mean

_SECONDS_PER_FIGURE = 0.5


def seconds(call: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of as many calls as fit in half a second, and at least `repeats`."""
    best, spent, calls = math.inf, 0.0, 0
    while calls < repeats or spent < _SECONDS_PER_FIGURE:
        start = time.perf_counter()
        call()
        elapsed = time.perf_counter() - start
        best, spent, calls = min(best, elapsed), spent + elapsed, calls + 1
    return best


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


class Targets:
    """Collects ratios, and says in the end how each group of them stands to its target."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, float, float | None], list[float]] = {}

    def add(self, path: str, ratio: float, each: float, mean: float | None = None) -> str:
        self._groups.setdefault((path, each, mean), []).append(ratio)
        return times(ratio)

    def report(self) -> None:
        if not self._groups:
            return
        table = Table("Summary", ["Path", "Least", "Geometric mean", "Target: each / mean", "Met"])
        for (path, each, mean), ratios in self._groups.items():
            met = min(ratios) >= each and geometric_mean(ratios) >= (mean or 0)
            target = f"{each:g}x" + (f" / {mean:g}x" if mean else "")
            cells = times(min(ratios)), times(geometric_mean(ratios)), target
            table.row([path, *cells, "yes" if met else "**no**"])
