"""The gradient boosters of the `peers` extra. Each takes categories and NaN natively."""

import inspect
import json
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.threads import thread_count
from platform_plugins.errors import InputError
from platform_plugins.peers.adapter import Peer
from platform_plugins.peers.encoding import Needs


class _Booster(Peer):
    """They take more parameters than `get_params` lists, and most of them under several names."""

    def __init__(self, module: str, estimator: str, **defaults: Any) -> None:
        """`defaults` are the library's own, where it reports None for them."""
        try:
            kind = getattr(import_module(module), estimator)
        except ImportError as error:
            raise InputError(
                f"{type(self).__name__} is not installed ({error}); the `peers` extra provides"
                " it: pip install 'platform-plugins[peers]'"
            ) from None
        super().__init__(kind(random_state=0, **defaults))
        self.settings = {name: value for name, value in self.settings.items() if value is not None}
        self._defaults = self.settings

    def _with_synonyms(self, groups: Iterable[Sequence[str]]) -> dict[str, str]:
        """Each group is kept under the name that the estimator lists, or else under its first."""
        spellings = super()._spellings()
        for group in groups:
            kept = next((name for name in group if name in spellings), group[0])
            spellings |= dict.fromkeys(group, kept)
        return spellings

    def _configured(self, chosen: dict[str, Any]) -> Any:
        return type(self.template)(**self._options() | chosen)

    @abstractmethod
    def _options(self) -> dict[str, Any]:
        """What makes it quiet, repeatable and aware of categories, unless told otherwise."""

    def _validate(self, chosen: dict[str, Any]) -> None:
        """They check nothing before `fit`, and there some take 2.9 or -2 rounds without a word."""
        for name, default in self._defaults.items():
            value, is_number = chosen[name], type(default) in (int, float)
            if (
                is_number
                and value is not None
                and (type(value) not in (int, type(default)) or value < -1)
            ):
                raise InputError(f"{name} cannot be {value!r}")

    def _needs(self) -> Needs:
        return Needs(takes_nan=True)


class LightGBM(_Booster):
    def __init__(self) -> None:
        super().__init__("lightgbm", "LGBMClassifier")

    def _spellings(self) -> dict[str, str]:
        table = import_module("lightgbm.basic")._ConfigAliases._get_all_param_aliases()
        return self._with_synonyms(table.values())

    def _options(self) -> dict[str, Any]:
        return {
            "n_jobs": 0,  # as many as OpenMP allows; the default ignores OMP_NUM_THREADS
            "deterministic": True,
            # Otherwise a timing test picks the order of sums.
            "force_col_wise": not self.settings.get("force_row_wise"),
            "verbosity": -1,
        }

    def _train(self, table: Numbers, y: Labels, weights: Floats | None) -> None:
        categorical = self.settings.get("categorical_feature", list(self.encode.levels))
        self.estimator.fit(table, y, sample_weight=weights, categorical_feature=categorical)

    def _made_a_split(self, table: Numbers) -> bool:
        return bool(self.estimator.booster_.feature_importance().any())


class XGBoost(_Booster):
    _SYNONYMS = (
        ("learning_rate", "eta"),
        ("gamma", "min_split_loss"),
        ("reg_alpha", "alpha"),
        ("reg_lambda", "lambda"),
        ("random_state", "seed"),
        ("n_jobs", "nthread"),
    )

    def __init__(self) -> None:
        super().__init__(
            "xgboost",
            "XGBClassifier",
            n_estimators=100,
            learning_rate=0.3,
            max_depth=6,
            min_child_weight=1.0,
            subsample=1.0,
            colsample_bytree=1.0,
            reg_alpha=0.0,
            reg_lambda=1.0,
            enable_categorical=True,
        )
        del self.settings["objective"]  # it reports the one for two classes, but picks by the data

    def _spellings(self) -> dict[str, str]:
        booster = import_module("xgboost").Booster
        configurations = (
            booster({"booster": kind, "num_feature": 1, "verbosity": 0}).save_config()
            for kind in ("dart", "gblinear")
        )
        names = {name for text in configurations for name in _parameters_in(json.loads(text))}
        return self._with_synonyms([*([name] for name in sorted(names)), *self._SYNONYMS])

    def _options(self) -> dict[str, Any]:
        kinds = ["c" if f in self.encode.levels else "q" for f in range(len(self.features))]
        return {"feature_types": kinds, "verbosity": 0}

    def _made_a_split(self, table: Numbers) -> bool:
        return bool(self.estimator.get_booster().get_score())


def _parameters_in(configuration: dict[str, Any]) -> Iterator[str]:
    for name, section in configuration.items():
        if isinstance(section, dict):
            yield from section if name.endswith("_param") else _parameters_in(section)


class CatBoost(_Booster):
    _SYNONYMS = (
        ("n_estimators", "iterations", "num_boost_round", "num_trees"),
        ("max_depth", "depth"),
        ("random_state", "random_seed"),
    )
    _LOGGING = frozenset({"logging_level", "silent", "verbose"})  # it takes only one of them

    def __init__(self) -> None:
        super().__init__("catboost", "CatBoostClassifier", n_estimators=1000, max_depth=6)

    def _spellings(self) -> dict[str, str]:
        names = inspect.signature(type(self.template)).parameters
        return {name: name for name in names} | self._with_synonyms(self._SYNONYMS)

    def _options(self) -> dict[str, Any]:
        quiet = {"logging_level": "Silent"} if self._LOGGING.isdisjoint(self.settings) else {}
        return {"allow_writing_files": False, **quiet}

    def _train(self, table: Numbers, y: Labels, weights: Floats | None) -> None:
        self.estimator.set_params(thread_count=self._threads(table))
        self.estimator.fit(self._pool(table, label=y, weight=weights))

    def _predict(self, table: Numbers) -> Any:
        return self.estimator.predict_proba(self._pool(table), thread_count=self._threads(table))

    def _made_a_split(self, table: Numbers) -> bool:
        return bool(self.estimator.get_tree_leaf_counts().max() > 1)

    def _pool(self, table: Numbers, **targets: Numbers | None) -> Any:
        import pandas as pd

        # Categories must be integers; it scores one that it has not seen by its prior.
        categorical = self.encode.levels
        columns = {
            feature: np.nan_to_num(column, nan=-1).astype(int) if feature in categorical else column
            for feature, column in enumerate(table.T)
        }
        frame, threads = pd.DataFrame(columns), self._threads(table)
        return import_module("catboost").Pool(
            frame, cat_features=list(categorical), thread_count=threads, **targets
        )

    def _threads(self, table: Numbers) -> int:
        """It does not use OpenMP, so left alone it would ignore OMP_NUM_THREADS."""
        rounds = self.settings["n_estimators"] or self._defaults["n_estimators"]
        return thread_count(self.settings.get("thread_count"), cells=table.size * rounds)
