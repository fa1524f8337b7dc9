"""Tests between two entries, which read those two entries' results and nothing else."""

from dataclasses import dataclass, replace
from enum import Enum
from typing import NamedTuple, Self

import numpy as np

from platform_plugins.arrays import Floats, grouped
from platform_plugins.comparison import statistics
from platform_plugins.comparison.entries import Entry
from platform_plugins.comparison.runs import Run

TIE = 0.0005  # the platform's margin for a win or a loss
LEAST_DATASETS = 3  # for Friedman's test and the Bayesian signed-rank test


class Method(Enum):
    """Each value is the test's name in a sentence."""

    WILCOXON = "Wilcoxon's test"
    CORRECTED_T = "the corrected repeated cross-validation test"


class Chances(NamedTuple):
    better: float
    equivalent: float
    worse: float


class FoldGains(NamedTuple):
    gains: Floats
    test_to_train: float


@dataclass
class Pair:
    """How `model` does against `rival`, on every data set that both have. None is no test."""

    model: Entry
    rival: Entry
    gains: dict[str, float]  # positive where `model` is better, whichever way the score runs
    by_fold: FoldGains | None = None  # of a lone data set
    method: Method | None = None
    p: float | None = None
    lead: float = 0  # the test finds for `model` if this is positive
    adjusted_p: float | None = None  # by Holm's method
    post_hoc_p: float | None = None  # Friedman's, against the control
    chances: Chances | None = None

    @classmethod
    def tested(cls, model: Entry, rival: Entry, level: float) -> Self:
        shared = {
            name: (run, rival.latest[name])
            for name, run in model.latest.items()
            if name in rival.latest and run.pairs_with(rival.latest[name])
        }
        gains = statistics.without_rounding(
            np.array([a.merit - b.merit for a, b in shared.values()])
        )
        pair = cls(model, rival, dict(zip(shared, gains.tolist(), strict=True)))
        if len(shared) >= statistics.least_for_wilcoxon(level):
            pair.method, (pair.lead, pair.p) = Method.WILCOXON, statistics.wilcoxon(gains)
        elif len(shared) == 1 and (by_fold := _fold_gains(*shared.popitem()[1])):
            pair.by_fold, pair.method = by_fold, Method.CORRECTED_T
            pair.lead, pair.p = float(by_fold.gains.mean()), statistics.corrected_t(*by_fold)
        return pair

    def reversed(self) -> Self:
        """The same tests, from the rival's side."""
        return replace(
            self,
            model=self.rival,
            rival=self.model,
            gains={name: 0 - gain for name, gain in self.gains.items()},
            by_fold=self.by_fold and self.by_fold._replace(gains=-self.by_fold.gains),
            lead=-self.lead,
        )

    @property
    def mean_gain(self) -> float:
        return float(np.mean(list(self.gains.values())))

    @property
    def wins_ties_losses(self) -> tuple[int, int, int]:
        margin, gains = TIE + statistics.ROUNDING, self.gains.values()
        wins, losses = sum(gain > margin for gain in gains), sum(gain < -margin for gain in gains)
        return wins, len(gains) - wins - losses, losses


def adjust(family: list[Pair]) -> None:
    tested = [pair for pair in family if pair.p is not None]
    adjusted = statistics.holm(np.array([pair.p for pair in tested], float))
    for pair, p in zip(tested, adjusted.tolist(), strict=True):
        pair.adjusted_p = p


def add_chances(pairs: list[Pair], rope: float) -> None:
    """Pairs with as many data sets share the draws, which depend on that number alone."""
    for pair in pairs:
        if pair.by_fold:
            pair.chances = Chances(*statistics.bayesian_correlated_t(*pair.by_fold, rope).tolist())
    broad = (pair for pair in pairs if len(pair.gains) >= LEAST_DATASETS)
    for alike in grouped(broad, lambda pair: len(pair.gains)):
        gains = np.array([list(pair.gains.values()) for pair in alike]).T
        for pair, row in zip(alike, statistics.bayesian_signed_rank(gains, rope), strict=True):
            pair.chances = Chances(*row.tolist())


def _fold_gains(run: Run, rival: Run) -> FoldGains | None:
    """None unless both files say which score is which fold's."""
    own, theirs = run.merit_by_fold(), rival.merit_by_fold()
    gains = np.array([own[split] - theirs[split] for split in sorted(own.keys() & theirs.keys())])
    if len(gains) < 2:
        return None
    return FoldGains(statistics.without_rounding(gains), run.test_to_train)
