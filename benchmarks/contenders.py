"""Our models and their peers, at equal depth and rounds, on one thread."""

from typing import Any

from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from benchmarks.workloads import Workload
from platform_plugins import AdaBoost

ROUNDS = 100


def ours(data: Workload, depth: int, X: Any = None, **settings: Any) -> AdaBoost:
    model = AdaBoost(**{"n_estimators": ROUNDS, "base_max_depth": depth, "n_jobs": 1, **settings})
    return model.fit(data.X if X is None else X, data.y, *data.description)


def scikit_learn(data: Workload, depth: int, rounds: int = ROUNDS) -> Any:
    tree = DecisionTreeClassifier(max_depth=depth)
    return AdaBoostClassifier(tree, n_estimators=rounds, random_state=0).fit(data.samples, data.y)


def lightgbm(data: Workload, depth: int, rounds: int = ROUNDS) -> Any:
    size = {"n_estimators": rounds, "max_depth": depth, "num_leaves": 2**depth}
    return LGBMClassifier(**size, n_jobs=1, verbose=-1).fit(data.samples, data.y)


def xgboost(data: Workload, depth: int, rounds: int = ROUNDS) -> Any:
    return XGBClassifier(n_estimators=rounds, max_depth=depth, n_jobs=1).fit(data.samples, data.y)


def catboost(data: Workload, depth: int, rounds: int = ROUNDS) -> Any:
    quiet = {"verbose": 0, "allow_writing_files": False}
    return CatBoostClassifier(rounds, depth=depth, thread_count=1, **quiet).fit(
        data.samples, data.y
    )


BOOSTERS = {"LightGBM": lightgbm, "XGBoost": xgboost, "CatBoost": catboost}
