"""Fitting and discretizing beside the peers."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from fimdlp.mdlp import FImdlp
from sklearn.tree import DecisionTreeClassifier

from benchmarks import workloads
from benchmarks.contenders import BOOSTERS, ROUNDS, ours, scikit_learn
from benchmarks.timing import Summary, Table, duration, seconds
from benchmarks.workloads import Workload
from platform_plugins import DecisionTree

_LARGE = 5_000

_DEPTHS = {"categorical": (1, 3, 8), "numeric": (1, 6)}
_TRIAL_ROUNDS = 10
_LONG_TRIAL = 0.5  # seconds


def _timed_fit(fit: Callable[[], Any], repeats: int = 1) -> float:
    """A run of AdaBoost with fewer members is charged for every round, at the same pace."""
    fitted: list[Any] = [None]
    elapsed = seconds(lambda: fitted.__setitem__(0, fit()), repeats)
    members = getattr(fitted[0], "significanceModels", None) or fitted[0].estimators_
    return elapsed * ROUNDS / len(members)


def _scikit_learns_time(data: Workload, depth: int) -> float:
    """Its rounds are alike and it prepares nothing, so a long fit need not be waited for."""
    paced = _timed_fit(partial(scikit_learn, data, depth, _TRIAL_ROUNDS))
    if paced * _TRIAL_ROUNDS / ROUNDS > _LONG_TRIAL:
        return paced
    return _timed_fit(partial(scikit_learn, data, depth))


def _fastest_booster(data: Workload, depth: int) -> tuple[float, str]:
    """All the rounds are timed, but only of those that a short trial leaves in the running."""
    trials = {n: seconds(partial(fit, data, depth, _TRIAL_ROUNDS)) for n, fit in BOOSTERS.items()}
    close = (name for name, trial in trials.items() if trial < 2 * min(trials.values()))
    return min((seconds(partial(BOOSTERS[name], data, depth)), name) for name in close)


def boosting(summary: Summary) -> None:
    for kind, sets in [("categorical", workloads.categorical), ("numeric", workloads.numeric)]:
        headings = ["Workload", "Depth", "Ours", "scikit-learn", "Fastest booster"]
        exact = ["`max_bins=None`, scikit-learn"] * (kind == "numeric")
        table = Table(f"fit, {kind}", headings + exact)
        for data, depth in product(sets(), _DEPTHS[kind]):
            own = _timed_fit(partial(ours, data, depth), repeats=3)
            reference, (best, name) = (
                _scikit_learns_time(data, depth),
                _fastest_booster(data, depth),
            )
            path = f"fit, {kind}, depth {depth}"
            cells = [
                duration(own),
                summary.add(f"{path}, against scikit-learn", reference / own),
                summary.add(f"{path}, against the boosters", best / own) + f" {name}",
            ]
            if exact:
                unbinned = _timed_fit(partial(ours, data, depth, max_bins=None), repeats=3)
                path += ", `max_bins=None`, against scikit-learn"
                cells.append(summary.add(path, reference / unbinned))
            table.row([data, depth, *cells])


def trees(summary: Summary) -> None:
    table = Table("One tree of depth 8", ["Workload", "Kind", "Ours", "scikit-learn"])
    for kind, sets in [("categorical", workloads.categorical), ("numeric", workloads.numeric)]:
        for data in (data for data in sets() if data.rows >= _LARGE):
            own = seconds(partial(DecisionTree(8, n_jobs=1).fit, data.X, data.y, *data.description))
            peer = seconds(partial(DecisionTreeClassifier(max_depth=8).fit, data.samples, data.y))
            path = f"one tree, {kind}, against scikit-learn"
            table.row([data, kind, duration(own), summary.add(path, peer / own)])


def mdlp(summary: Summary) -> None:
    table = Table("MDLP: fit and transform", ["Workload", "Ours", "fimdlp"])
    for data in [*workloads.real(), workloads.generated(10_000, 14, 3)]:
        own = seconds(partial(workloads.discretized, data))
        peer = seconds(partial(FImdlp(n_jobs=1).fit_transform, data.samples, data.y))
        table.row([data, duration(own), summary.add("MDLP, against fimdlp", peer / own)])
