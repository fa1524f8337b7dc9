"""From a results folder to a `Comparison`, which holds every figure that any output shows."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.comparison import statistics
from platform_plugins.comparison.entries import Entry
from platform_plugins.comparison.options import Options
from platform_plugins.comparison.runs import Protocol, Run, read_runs
from platform_plugins.comparison.selection import Selection, named, select
from platform_plugins.errors import InputError
from platform_plugins.harness.scores import SCORES, Score
from platform_plugins.wording import listed, printable

TIE = 0.0005  # the platform's margin for a win or a loss
LEAST_DATASETS = 3  # for Friedman's test and the Bayesian one
_SHORTEST_TIME = 1e-6


@dataclass
class Standing:
    """One entry's results; arrays and lists go by data set."""

    entry: Entry
    runs: list[Run]
    scores: Floats
    ranks: Floats

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def mean_rank(self) -> float:
        return float(self.ranks.mean())

    @property
    def fit_seconds(self) -> float:
        """The geometric mean, so that the largest data set does not decide it."""
        seconds = [max(run.result.train_time, _SHORTEST_TIME) for run in self.runs]
        return float(np.exp(np.log(seconds).mean()))


class Friedman(NamedTuple):
    statistic: float
    p: float


class Chances(NamedTuple):
    better: float
    equivalent: float
    worse: float


@dataclass
class Pair:
    """How `model` does against `rival`. A test is None where it was not made."""

    model: Standing
    rival: Standing
    gains: Floats  # by data set; positive where `model` is better, whichever way the score runs
    signed_rank_sum: float
    wilcoxon_p: float | None
    holm_p: float | None = None  # Friedman's post-hoc against a control, else Wilcoxon's
    chances: Chances | None = None

    @property
    def wins_ties_losses(self) -> tuple[int, int, int]:
        wins, losses = (
            int((g > TIE + statistics.ROUNDING).sum()) for g in (self.gains, -self.gains)
        )
        return wins, len(self.gains) - wins - losses, losses


@dataclass
class Comparison:
    options: Options
    protocol: Protocol
    datasets: list[str]
    standings: list[Standing]  # best mean rank first
    control: Standing
    friedman: Friedman | None
    against_control: list[Pair]
    pairs: list[Pair]
    notes: list[str]

    @property
    def score(self) -> Score:
        return SCORES[self.protocol.score]

    def is_significant(self, p: float | None) -> bool:
        return p is not None and p < self.options.level

    def is_important(self, gain: float) -> bool:
        return abs(gain) > self.options.rope + statistics.ROUNDING

    @property
    def ranks_differ(self) -> bool:
        """Whether Friedman's test allows a post-hoc test to claim anything."""
        return self.friedman is not None and self.is_significant(self.friedman.p)


def compare(options: Options, outputs: Collection[Path] = ()) -> Comparison:
    """`outputs` are files about to be written, which may lie among the results."""
    notes: list[str] = []
    try:
        selection = select(read_runs(options.folder, outputs, notes), options, notes)
        return _analysed(selection, options, notes)
    except InputError as error:
        lines = [*str(error).split("\n"), *dict.fromkeys(notes)]  # the notes often hold the cause
        raise InputError("\n".join(map(printable, lines))) from None


def _analysed(selection: Selection, options: Options, notes: list[str]) -> Comparison:
    sign = -1 if SCORES[selection.protocol.score].lower_is_better else 1
    standings = _standings(selection, sign)
    control = _control(standings, options.control)
    against = [_pair(s, control, sign, options.level) for s in standings if s is not control]
    pairs = [_pair(first, last, sign, options.level) for first, last in combinations(standings, 2)]
    if pairs and pairs[0].wilcoxon_p is not None:
        _adjust(pairs, np.array([pair.wilcoxon_p for pair in pairs]))

    friedman = None
    if against and len(selection.datasets) >= LEAST_DATASETS:
        gains = np.column_stack([pair.gains for pair in against])
        chances = statistics.bayesian_signed_rank(gains, options.rope).tolist()
        for pair, row in zip(against, chances, strict=True):
            pair.chances = Chances(*row)
        if len(standings) > 2:
            ranked = np.column_stack([standing.ranks for standing in standings])
            friedman = Friedman(*statistics.friedman(ranked))
            column = next(i for i, standing in enumerate(standings) if standing is control)
            _adjust(against, statistics.post_hoc(ranked, column))

    notes = [*notes, *_rounding_note(pairs, selection.datasets)]
    return Comparison(
        options=options,
        protocol=selection.protocol,
        datasets=selection.datasets,
        standings=standings,
        control=control,
        friedman=friedman,
        against_control=against,
        pairs=pairs,
        notes=[printable(note) for note in dict.fromkeys(notes)],
    )


def _standings(selection: Selection, sign: int) -> list[Standing]:
    runs = [[runs[name] for name in selection.datasets] for runs in selection.runs.values()]
    scores = np.array([[run.result.score for run in row] for row in runs])
    # `b_best` lets rounding break ties. The platform's own results keep the order that it gives.
    has_platform_runs = any(entry.source == "b_main" for entry in selection.runs)
    ranks = statistics.ranks(-sign * scores.T, 0 if has_platform_runs else statistics.ROUNDING).T
    standings = map(Standing, selection.runs, runs, scores, ranks)
    return sorted(standings, key=lambda s: (s.mean_rank, -sign * s.scores.mean(), s.label))


def _control(standings: list[Standing], name: str | None) -> Standing:
    if name is None:
        return standings[0]
    entries = named((standing.entry for standing in standings), name)
    if len(entries) > 1:
        labels = "; ".join(entry.label for entry in entries)
        raise InputError(f"--control {name!r} could be any of: {labels}")
    return next(standing for standing in standings if standing.entry is entries[0])


def _pair(model: Standing, rival: Standing, sign: int, level: float) -> Pair:
    gains = statistics.without_rounding(sign * (model.scores - rival.scores))
    signed_rank_sum, p = statistics.wilcoxon(gains)
    is_testable = len(gains) >= statistics.least_for_wilcoxon(level)
    return Pair(model, rival, gains, signed_rank_sum, p if is_testable else None)


def _adjust(family: list[Pair], p: Floats) -> None:
    for pair, adjusted in zip(family, statistics.holm(p).tolist(), strict=True):
        pair.holm_p = adjusted


def _rounding_note(pairs: list[Pair], datasets: list[str]) -> list[str]:
    split = np.zeros(len(datasets), dtype=bool)
    for pair in pairs:
        split |= (pair.gains == 0) & (pair.model.ranks != pair.rival.ranks)
    if not split.any():
        return []
    where = listed((datasets[index] for index in np.flatnonzero(split)), at_most=6)
    return [
        f"On {where}, some scores differ only by rounding. To agree with b_best, the ranks follow"
        " those last digits; wins, losses and the signed-rank tests count such scores as ties."
    ]
