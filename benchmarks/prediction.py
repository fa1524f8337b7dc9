"""Predicting and explaining beside the peers."""

import pickle
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from xgboost import DMatrix

from benchmarks import workloads
from benchmarks.contenders import BOOSTERS, ROUNDS, ours, xgboost
from benchmarks.timing import Summary, Table, duration, seconds, times
from benchmarks.workloads import Workload
from platform_plugins.sklearn import AdaBoostAutoClassifier, AdaBoostClassifier

_MANY_ROWS = 4_500
_MOST_TRAINING_ROWS = 10_000
_EXPLAINED_ROWS = 2_000
_DEPTHS = 1, 3, 6, 8


def _first_rows(data: Workload, rows: int) -> Workload:
    return Workload(data.name, np.ascontiguousarray(data.X[:, :rows]), data.y[:rows])


def _fastest(peers: dict[str, Any], samples: Any) -> tuple[float, str]:
    """Each peer gets its quickest method, and the memory order that suits it."""
    methods = {
        "LightGBM": partial(peers["LightGBM"].booster_.predict, num_threads=1),
        "XGBoost": peers["XGBoost"].get_booster().inplace_predict,
        "CatBoost": partial(peers["CatBoost"].predict_proba, thread_count=1),
    }
    orders = samples, np.asfortranarray(samples)
    return min(
        (seconds(partial(method, X)), name) for name, method in methods.items() for X in orders
    )


def prediction(summary: Summary) -> None:
    for kind, sets in [("categorical", workloads.categorical), ("numeric", workloads.numeric)]:
        table = Table(f"predict_proba, {kind}", ["Workload", *(f"Depth {d}" for d in _DEPTHS)])
        for data in (data for data in sets() if data.rows >= _MANY_ROWS):
            training, cells = _first_rows(data, _MOST_TRAINING_ROWS), []
            for depth in _DEPTHS:
                own = seconds(partial(ours(training, depth).predict_proba, data.X))
                peers = {name: fit(training, depth) for name, fit in BOOSTERS.items()}
                best, name = _fastest(peers, data.samples)
                path = f"predict_proba, {kind}, depth {depth}, against the fastest peer"
                cells.append(f"{duration(own)}, {summary.add(path, best / own)} {name}")
            table.row([data, *cells])


def one_row(summary: Summary) -> None:
    headings = ["Workload", "Depth", "Fastest peer", "Platform's face", "scikit-learn face"]
    table = Table("predict_proba of one row", headings)
    for data in workloads.generated(3_000, 57, 2), workloads.generated(5_000, 8, 2, states=12):
        row, kinds = _first_rows(data, 1), "all" if data.categorical else None
        for depth in _DEPTHS:
            peers = {name: fit(data, depth) for name, fit in BOOSTERS.items()}
            best, name = _fastest(peers, row.samples)
            estimator = AdaBoostClassifier(
                n_estimators=ROUNDS, base_max_depth=depth, categorical_features=kinds
            ).fit(data.samples, data.y)
            cells = [data, depth, f"{duration(best)} {name}"]
            for model, X in (ours(data, depth), row.X), (estimator, row.samples):
                own = seconds(partial(model.predict_proba, X))
                ratio = summary.add("predict_proba, one row, against the fastest peer", best / own)
                cells.append(f"{duration(own)}, {ratio}")
            table.row(cells)


def _first_call(fresh: Callable[[], Any], samples: Any) -> float:
    """The least of three, each on a model that has not predicted yet."""
    elapsed = []
    for _ in range(3):
        model, start = fresh(), time.process_time()
        model.predict_proba(samples)
        elapsed.append(time.process_time() - start)
    return min(elapsed)


def blends(summary: Summary) -> None:
    headings = ["Workload", "Trees", "Nodes", "Rows", "First call", "Forest", "Later", "Forest"]
    table = Table("AdaBoostAuto's predict_proba, beside a default random forest", headings)
    for data in [*islice(workloads.real(), 2), workloads.generated(3_000, 20, 2)]:
        models = AdaBoostAutoClassifier(n_jobs=1), RandomForestClassifier(random_state=0)
        saved = [pickle.dumps(model.fit(data.samples, data.y)) for model in models]
        forest = models[0]._fitted().forest
        for rows in (1, 1_000, 30_000):
            samples = data.samples[np.random.default_rng(0).integers(data.rows, size=rows)]
            first, peers_first = (_first_call(partial(pickle.loads, s), samples) for s in saved)
            own, peer = (seconds(partial(model.predict_proba, samples)) for model in models)
            path = "AdaBoostAuto's predict_proba, first call, against a random forest"
            cells = duration(first), summary.add(path, peers_first / first)
            sizes = (f"{count:,}" for count in (len(forest.trees), len(forest.nodes), rows))
            table.row([data, *sizes, *cells, duration(own), times(peer / own)])


def shapley(summary: Summary) -> None:
    table = Table("shap_values", ["Workload", "Depth", "Rows", "Ours", "XGBoost's pred_contribs"])
    for data in (data for data in workloads.numeric() if data.y.max() == 1):
        rows = _first_rows(data, _EXPLAINED_ROWS)
        for depth in (3, 6):
            booster, matrix = xgboost(data, depth).get_booster(), DMatrix(rows.samples, nthread=1)
            own = seconds(partial(ours(data, depth).shap_values, rows.X))
            peer = seconds(partial(booster.predict, matrix, pred_contribs=True))
            ratio = summary.add(f"shap_values, depth {depth}, against XGBoost", peer / own)
            table.row([data, depth, f"{rows.rows:,}", duration(own), ratio])
