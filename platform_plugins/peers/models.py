"""Each peer: its main hyperparameters, and how its library takes categories and missing values."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.threads import thread_count
from platform_plugins.limits import MAX_ROUNDS, MAX_ROWS
from platform_plugins.peers.adapter import Peer
from platform_plugins.peers.encoding import Imputer, OneHot

Rounds = Annotated[int, Meta(ge=1, le=MAX_ROUNDS)]
Count = Annotated[int, Meta(ge=1, le=MAX_ROWS)]
TwoOrMore = Annotated[int, Meta(ge=2, le=MAX_ROWS)]
Share = Annotated[float, Meta(gt=0, le=1)]
Positive = Annotated[float, Meta(gt=0)]
NonNegative = Annotated[float, Meta(ge=0)]


class _OneHotPeer(Peer):
    """scikit-learn's trees know no categories. They do take NaN."""

    module = "sklearn.ensemble"
    encoding = OneHot
    max_levels = 255  # a column each, so an identifier would need rows x rows of memory


@dataclass(eq=False, kw_only=True)
class SklearnAdaBoost(_OneHotPeer):
    n_estimators: Rounds = 50
    base_max_depth: Count = 1
    learning_rate: Positive = 1.0

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        from sklearn.tree import DecisionTreeClassifier

        settings = self.getHyperparameters()
        tree = DecisionTreeClassifier(max_depth=settings.pop("base_max_depth"))
        self.imputer = Imputer(table)
        filled = self.imputer.fill_and_mark(table)
        return library.AdaBoostClassifier(tree, **settings).fit(filled, y, weights)

    def _predict(self, table: Numbers) -> Any:
        return self.estimator.predict_proba(self.imputer.fill_and_mark(table))


@dataclass(eq=False, kw_only=True)
class RandomForest(_OneHotPeer):
    n_estimators: Rounds = 100
    criterion: Literal["gini", "entropy", "log_loss"] = "gini"
    max_depth: Count | None = None
    min_samples_split: TwoOrMore = 2
    min_samples_leaf: Count = 1
    max_features: Literal["sqrt", "log2"] | Count | Share | None = "sqrt"

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        return library.RandomForestClassifier(**self.getHyperparameters()).fit(table, y, weights)


class ExtraTrees(RandomForest):
    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        return library.ExtraTreesClassifier(**self.getHyperparameters()).fit(table, y, weights)


@dataclass(eq=False, kw_only=True)
class Bagging(_OneHotPeer):
    n_estimators: Rounds = 10
    max_samples: Count | Share = 1.0
    max_features: Count | Share = 1.0

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        estimator = library.BaggingClassifier(**self.getHyperparameters())
        return estimator.fit(table, y, sample_weight=weights)


@dataclass(eq=False, kw_only=True)
class HistGradientBoosting(Peer):
    module = "sklearn.ensemble"
    max_levels = 255  # it refuses more categories than bins

    max_iter: Rounds = 100
    learning_rate: Positive = 0.1
    max_depth: Count | None = None
    max_leaf_nodes: TwoOrMore | None = 31
    min_samples_leaf: Count = 20
    l2_regularization: NonNegative = 0.0

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        estimator = library.HistGradientBoostingClassifier(
            **self.getHyperparameters(),
            categorical_features=self.categorical or None,
            # On large data it holds out a stratified part, which needs two rows of each class.
            early_stopping="auto" if np.bincount(y).min() > 1 else False,
        )
        return estimator.fit(table, y, sample_weight=weights)


@dataclass(eq=False, kw_only=True)
class LightGBM(Peer):
    module = "lightgbm"

    n_estimators: Rounds = 100
    learning_rate: Positive = 0.1
    max_depth: Annotated[int, Meta(ge=-1, le=MAX_ROWS)] = -1
    num_leaves: Annotated[int, Meta(ge=2, le=2**17)] = 31
    min_child_samples: Count = 20
    colsample_bytree: Share = 1.0
    reg_alpha: NonNegative = 0.0
    reg_lambda: NonNegative = 0.0

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        estimator = library.LGBMClassifier(
            **self.getHyperparameters(),
            n_jobs=0,  # as many as OpenMP allows; the default ignores OMP_NUM_THREADS
            deterministic=True,
            force_col_wise=True,  # otherwise a timing test picks the order of sums
            verbose=-1,
        )
        return estimator.fit(table, y, sample_weight=weights, categorical_feature=self.categorical)


@dataclass(eq=False, kw_only=True)
class XGBoost(Peer):
    module = "xgboost"

    n_estimators: Rounds = 100
    learning_rate: Positive = 0.3
    max_depth: Count = 6
    min_child_weight: NonNegative = 1.0
    subsample: Share = 1.0
    colsample_bytree: Share = 1.0
    reg_alpha: NonNegative = 0.0
    reg_lambda: NonNegative = 1.0

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        estimator = library.XGBClassifier(
            **self.getHyperparameters(),
            enable_categorical=True,
            feature_types=["c" if self.states[name] else "q" for name in self.features],
            verbosity=0,
        )
        return estimator.fit(table, y, sample_weight=weights)


@dataclass(eq=False, kw_only=True)
class CatBoost(Peer):
    module = "catboost"

    n_estimators: Rounds = 1000
    max_depth: Annotated[int, Meta(ge=1, le=16)] = 6
    # It derives the rate from the data only while both of these are unset.
    learning_rate: Share | None = None
    l2_leaf_reg: NonNegative | None = None

    def _train(self, library: Any, table: Numbers, y: Labels, weights: Floats | None) -> Any:
        estimator = library.CatBoostClassifier(
            **self.getHyperparameters(),
            thread_count=self._threads(table),
            allow_writing_files=False,
            logging_level="Silent",
        )
        return estimator.fit(self._pool(table, label=y, weight=weights))

    def _predict(self, table: Numbers) -> Any:
        return self.estimator.predict_proba(self._pool(table), thread_count=self._threads(table))

    def _pool(self, table: Numbers, **targets: Numbers | None) -> Any:
        import pandas as pd

        # Categories must be integers; it scores one that it has not seen by its prior.
        columns = {
            feature: np.nan_to_num(column, nan=-1).astype(int) if self.states[name] else column
            for feature, (name, column) in enumerate(zip(self.features, table.T, strict=True))
        }
        frame, threads = pd.DataFrame(columns), self._threads(table)
        return self._library().Pool(
            frame, cat_features=self.categorical, thread_count=threads, **targets
        )

    def _threads(self, table: Numbers) -> int:
        """It does not use OpenMP, so left alone it would ignore OMP_NUM_THREADS."""
        return thread_count(None, cells=table.size * self.n_estimators)
