"""Fitting and discretizing beside the peers."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fimdlp.mdlp import FImdlp
from sklearn.tree import DecisionTreeClassifier

from benchmarks import workloads
from benchmarks.contenders import BOOSTERS, ROUNDS, ours, scikit_learn
from benchmarks.timing import Table, Targets, duration, seconds
from platform_plugins import DecisionTree

_LARGE = 5_000

# By kind of data and depth: the least ratio to scikit-learn, its mean, the least to the boosters.
_FIT_TARGETS = {
    "categorical": {1: (600, 1_000, 40), 3: (220, 500, 18), 8: (70, 240, 8)},
    "numeric": {1: (300, 550, 18), 6: (90, 240, 10)},
}
_EXACT_TARGETS = {1: 8, 6: 4}
_TREE_TARGETS = {"categorical": 10, "numeric": 3}


def _timed_fit(fit: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """A fit that stops early is charged as if it had run every round at the same pace."""
    fitted = [None]
    elapsed = seconds(lambda: fitted.__setitem__(0, fit()), repeats)
    model: Any = fitted[0]
    members = getattr(model, "significanceModels", getattr(model, "estimators_", range(ROUNDS)))
    return elapsed * ROUNDS / len(members), model


def boosting(targets: Targets) -> None:
    for kind, sets in [("categorical", workloads.categorical), ("numeric", workloads.numeric)]:
        headings = ["Workload", "Depth", "Ours", "scikit-learn", "Fastest booster"]
        exact = ["`max_bins=None`, scikit-learn"] * (kind == "numeric")
        table = Table(f"fit, {kind}", headings + exact)
        for data in sets():
            for depth, (each, mean, lead) in _FIT_TARGETS[kind].items():
                own, _ = _timed_fit(partial(ours, data, depth), repeats=3)
                fits = {"scikit-learn": scikit_learn, **BOOSTERS}
                peers = {name: _timed_fit(partial(fit, data, depth)) for name, fit in fits.items()}
                reference = peers["scikit-learn"][0]
                best, name = min((peers[name][0], name) for name in BOOSTERS)
                path = f"fit, {kind}, depth {depth}"
                cells = [
                    duration(own),
                    targets.add(f"{path}, against scikit-learn", reference / own, each, mean),
                    targets.add(f"{path}, against the boosters", best / own, lead) + f" {name}",
                ]
                if exact:
                    unbinned, _ = _timed_fit(partial(ours, data, depth, max_bins=None), repeats=3)
                    path += ", `max_bins=None`, against scikit-learn"
                    cells.append(targets.add(path, reference / unbinned, _EXACT_TARGETS[depth]))
                table.row([data, depth, *cells])


def trees(targets: Targets) -> None:
    table = Table("One tree of depth 8", ["Workload", "Kind", "Ours", "scikit-learn"])
    for kind, sets in [("categorical", workloads.categorical), ("numeric", workloads.numeric)]:
        for data in (data for data in sets() if data.rows >= _LARGE):
            own = seconds(partial(DecisionTree(8, n_jobs=1).fit, data.X, data.y, *data.description))
            peer = seconds(partial(DecisionTreeClassifier(max_depth=8).fit, data.samples, data.y))
            path = f"one tree, {kind}, against scikit-learn"
            table.row(
                [data, kind, duration(own), targets.add(path, peer / own, _TREE_TARGETS[kind])]
            )


def mdlp(targets: Targets) -> None:
    table = Table("MDLP: fit and transform", ["Workload", "Ours", "fimdlp"])
    for data in [*workloads.real(), workloads.generated(10_000, 14, 3)]:
        own = seconds(partial(workloads.discretized, data))
        peer = seconds(partial(FImdlp(n_jobs=1).fit_transform, data.samples, data.y))
        table.row([data, duration(own), targets.add("MDLP, against fimdlp", peer / own, 20)])
