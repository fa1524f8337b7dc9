"""From a results folder to a `Comparison`, which holds every figure that any output shows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.comparison import statistics
from platform_plugins.comparison.caveats import caveats
from platform_plugins.comparison.confusions import ClassResults
from platform_plugins.comparison.entries import Entry
from platform_plugins.comparison.labels import named
from platform_plugins.comparison.options import Options
from platform_plugins.comparison.pairs import LEAST_DATASETS, Method, Pair, add_chances, adjust
from platform_plugins.comparison.reading import read_runs
from platform_plugins.comparison.runs import Protocol, Run
from platform_plugins.comparison.selection import Selection, select
from platform_plugins.errors import InputError
from platform_plugins.harness.scores import SCORES, Score
from platform_plugins.wording import counted, printable

_SHORTEST_TIME = 1e-6


@dataclass
class Standing:
    """One entry's results; arrays and lists go by data set.

    Costs are geometric means, so that the largest data set does not decide them.
    """

    entry: Entry
    runs: list[Run]
    ranks: Floats

    @property
    def label(self) -> str:
        return self.entry.label

    @property
    def scores(self) -> Floats:
        return np.array([run.result.score for run in self.runs])

    @property
    def mean_rank(self) -> float:
        return float(self.ranks.mean())

    @property
    def fit_seconds(self) -> float:
        return _typical_time([run.result.train_time for run in self.runs])

    @property
    def predict_seconds(self) -> float:
        return _typical_time([run.predict_seconds for run in self.runs])

    @property
    def total_seconds(self) -> float:
        return _typical_time([run.result.train_time + run.predict_seconds for run in self.runs])

    @property
    def model_bytes(self) -> float | None:
        return _typical_size([run.result.model_bytes or 0 for run in self.runs])

    @property
    def nodes(self) -> float | None:
        return _typical_size([run.result.nodes for run in self.runs])


def _typical_time(seconds: list[float]) -> float:
    return float(np.exp(np.log(np.maximum(seconds, _SHORTEST_TIME)).mean()))


def _typical_size(sizes: list[float]) -> float | None:
    """A size of 0 is one that the model does not report."""
    return float(np.exp(np.log(sizes).mean())) if all(sizes) else None


class Friedman(NamedTuple):
    statistic: float
    p: float


@dataclass
class Comparison:
    options: Options
    protocol: Protocol
    datasets: list[str]  # those that are ranked; a pair may have more
    standings: list[Standing]  # best mean rank first
    control: Standing
    friedman: Friedman | None
    against_control: list[Pair]
    pairs: list[Pair]  # in the order of `combinations(standings, 2)`
    notes: list[str]

    @property
    def score(self) -> Score:
        return SCORES[self.protocol.score]

    @property
    def methods(self) -> list[Method]:
        """The tests that the pairs were put to: one, unless they differ in their data sets."""
        return [method for method in Method if any(pair.method is method for pair in self.pairs)]

    @property
    def family(self) -> str:
        """The tests that Holm's correction allows for in `pairs`."""
        return f"all {counted(sum(pair.p is not None for pair in self.pairs), 'pair')}"

    @property
    def control_family(self) -> str:
        """The same for `against_control`."""
        tests = counted(sum(pair.p is not None for pair in self.against_control), "pair")
        return f"the control's {tests}" if self.options.control else self.family

    def class_results(self, dataset: int) -> ClassResults | None:
        """On the data set at this position, of the entries that have confusion matrices."""
        runs = {standing.label: standing.runs[dataset] for standing in self.standings}
        # Classes come in the order of their codes, but `b_main` can misname them.
        by_trust = sorted(runs.values(), key=lambda run: run.source != "run")
        if not (labels := next((run.confusions.labels for run in by_trust if run.confusions), [])):
            return None
        tallies = {
            model: run.confusions.in_all()
            for model, run in runs.items()
            if run.confusions and len(run.confusions.labels) == len(labels)
        }
        return ClassResults(list(map(printable, labels)), tallies)

    def is_significant(self, p: float | None) -> bool:
        return p is not None and p < self.options.level

    def is_important(self, gain: float) -> bool:
        return abs(gain) > self.options.rope + statistics.ROUNDING

    def winner(self, pair: Pair) -> Entry | None:
        """By the pair's own test, so whoever else is compared."""
        if not self.is_significant(pair.p):
            return None
        return pair.model if pair.lead > 0 else pair.rival


def compare(options: Options, outputs: Collection[Path] = ()) -> Comparison:
    """`outputs` are files about to be written, which may lie among the results."""
    notes: list[str] = []
    try:
        if not (runs := read_runs(options.folder, outputs, notes)):
            advice = "make some with `platform-plugins run`"
            raise InputError(f"{options.folder} holds no results; {advice}")
        return _analysed(select(runs, options, notes), options, notes)
    except InputError as error:
        lines = [*str(error).split("\n"), *dict.fromkeys(notes)]  # the notes often hold the cause
        raise InputError("\n".join(map(printable, lines))) from None


def _analysed(selection: Selection, options: Options, notes: list[str]) -> Comparison:
    standings = _standings(selection)
    control = _control(standings, options.control)
    entries = [standing.entry for standing in standings]
    pairs = [Pair.tested(first, last, options.level) for first, last in combinations(entries, 2)]
    adjust(pairs)
    against = [replace(pair) for pair in pairs if pair.rival is control.entry]
    against += [pair.reversed() for pair in pairs if pair.model is control.entry]
    if options.control:  # one that is picked for its rank has met every other pair too
        adjust(against)
    add_chances(against, options.rope)

    friedman = None
    if len(standings) > 2 and len(selection.datasets) >= LEAST_DATASETS:
        ranked = np.column_stack([standing.ranks for standing in standings])
        friedman = Friedman(*statistics.friedman(ranked))
        post_hoc = statistics.holm(statistics.post_hoc(ranked, entries.index(control.entry)))
        for pair, p in zip(against, post_hoc.tolist(), strict=True):
            pair.post_hoc_p = p

    notes = [*notes, *caveats(selection, pairs, options.rope)]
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


def _standings(selection: Selection) -> list[Standing]:
    runs = [[entry.latest[name] for name in selection.datasets] for entry in selection.entries]
    merits = np.array([[run.merit for run in row] for row in runs])
    ranks = np.apply_along_axis(statistics.ranks, 0, -merits)
    standings = list(map(Standing, selection.entries, runs, ranks))
    by_mean = dict(zip(selection.entries, statistics.ranks(-merits.mean(axis=1)), strict=True))
    return sorted(standings, key=lambda s: (s.mean_rank, by_mean[s.entry], s.label))


def _control(standings: list[Standing], name: str | None) -> Standing:
    if name is None:
        return standings[0]
    entries = named((standing.entry for standing in standings), name)
    if len(entries) > 1:
        labels = "; ".join(entry.label for entry in entries)
        raise InputError(f"--control {name!r} could be any of: {labels}")
    return next(standing for standing in standings if standing.entry is entries[0])
