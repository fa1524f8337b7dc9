"""What a reader must know about the runs that were compared."""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from platform_plugins.comparison.entries import Entry
from platform_plugins.comparison.pairs import Pair
from platform_plugins.comparison.runs import Run
from platform_plugins.comparison.selection import Selection
from platform_plugins.comparison.statistics import ROUNDING
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import listed


def caveats(selection: Selection, pairs: list[Pair], rope: float) -> Iterator[str]:
    entries = selection.entries
    if selection.protocol.source == "b_main":
        yield (
            "These areas are b_main's, which counts every tie as a success. That favours models"
            " with few distinct probabilities, such as trees."
        )
    yield from _on_tuning(entries, selection.datasets)
    runs = (run for entry in entries for run in entry.latest.values())
    if copied := {run.dataset for run in runs if _gain_from_copies(run) > rope}:
        yield (
            f"On {listed(sorted(copied), at_most=6)}, test rows with copies among the training rows"
            " flatter some scores. `run` shows the score of the other rows."
        )
    if rescored := [e for e in entries if any(run.is_rescored for run in e.latest.values())]:
        whose = "" if rescored == entries else f" of {_labels(rescored)}"
        title = SCORES[selection.protocol.score].title
        yield f"The {title}{whose} is computed from each fold's stored confusion matrix."
    if any(len(pair.gains) > len(selection.datasets) for pair in pairs):
        yield "A data set that is left out of the ranks still counts for each pair that has it."
    if noisy := [name for name in selection.datasets if _b_best_ranks_noise(entries, name)]:
        yield (
            f"On {listed(noisy, at_most=6)}, some scores differ only by rounding. They tie here;"
            " b_best ranks them by those last digits, so its mean ranks differ."
        )


def _on_tuning(entries: list[Entry], datasets: list[str]) -> Iterator[str]:
    if flattered := _labels(entry for entry in entries if entry.tuning == "test-rows"):
        yield (
            f"The hyperparameters of {flattered} were chosen on the rows that test them, so those"
            " scores are optimistic. The nested scores of `grid` are not."
        )
    if unknown := _labels(e for e in entries if e.tuning == "file" and _varies(e, datasets)):
        yield (
            f"The hyperparameters of {unknown} vary by data set, and the files do not say how they"
            " were chosen. If it was on these same rows, the scores are optimistic."
        )


def _varies(entry: Entry, datasets: list[str]) -> bool:
    runs = [entry.latest[name] for name in datasets]
    return any(r.tuning or r.result.hyperparameters != runs[0].result.hyperparameters for r in runs)


def _gain_from_copies(run: Run) -> float:
    if not (copies := run.result.copies):
        return 0
    if copies.score_without is None:
        return math.inf
    return run.merit - SCORES[run.score_name].sign * copies.score_without


def _b_best_ranks_noise(entries: list[Entry], dataset: str) -> bool:
    gaps = np.diff(sorted(entry.latest[dataset].merit for entry in entries))
    has_platform_runs = any(entry.source == "b_main" for entry in entries)
    return has_platform_runs and bool(((gaps > 0) & (gaps <= ROUNDING)).any())


def _labels(entries: Iterable[Entry]) -> str:
    return listed((entry.label for entry in entries), at_most=6)
