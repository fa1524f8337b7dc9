"""The estimators. As scikit-learn requires, hyperparameters are checked by `fit`."""

from typing import Any

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.describing import tree_graph
from platform_plugins.core.forest import Forest
from platform_plugins.core.training import Problem, train_adaboost, train_tree
from platform_plugins.core.tuning import train_auto
from platform_plugins.limits import MAX_ROWS
from platform_plugins.sklearn.base import BoostedClassifier, ForestClassifier
from platform_plugins.storage.saved_model import extra_fields


class AdaBoostClassifier(BoostedClassifier):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    Numbers are ordered; string, boolean and categorical columns are categories, and so are the
    columns in `categorical_features` ("all", names, positions or a mask). A numeric column with
    more than `max_bins` distinct values is binned once; `max_bins=None` tries every threshold.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        base_max_depth: int = 1,
        *,
        learning_rate: float = 1.0,
        max_bins: int | None = 255,
        categorical_features: Any = None,
        class_weight: Any = None,
        min_weight_fraction_leaf: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.base_max_depth = base_max_depth
        self.learning_rate = learning_rate
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.n_jobs = n_jobs

    def _train(self, problem: Problem) -> Forest:
        return train_adaboost(
            problem,
            n_estimators=self.n_estimators,
            base_max_depth=self.base_max_depth,
            learning_rate=self.learning_rate,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        )


class AdaBoostAutoClassifier(BoostedClassifier):
    """SAMME whose settings are chosen by cross-validation on the training rows.

    Probabilities are a softmax of the votes, at a temperature fitted on the out-of-fold votes,
    and scores are their logarithms. Columns are read as by `AdaBoostClassifier`.
    """

    def __init__(
        self,
        max_estimators: int = 1000,
        *,
        max_bins: int | None = 255,
        categorical_features: Any = None,
        class_weight: Any = None,
        min_weight_fraction_leaf: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_estimators = max_estimators
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.n_jobs = n_jobs

    @property
    def best_params_(self) -> dict[str, Any]:
        """What cross-validation chose."""
        forest = self._fitted_forest()
        chosen = {name: getattr(forest, name) for name in extra_fields(type(forest))}
        return {"n_estimators": len(forest.trees), **chosen}

    def _train(self, problem: Problem) -> Forest:
        return train_auto(
            problem, max_estimators=self.max_estimators, max_bins=self.max_bins, n_jobs=self.n_jobs
        )

    def _decisions(self, scores: Floats) -> Floats:
        # The floor keeps scores finite, which CalibratedClassifierCV needs.
        return super()._decisions(np.log(np.maximum(scores, np.finfo(np.float64).tiny)))


class DecisionTreeClassifier(ForestClassifier):
    """A weighted-Gini tree: `x == v` tests on categories, `x <= t` tests on numbers.

    `max_depth=None` sets no limit. The minimums count rows, not weight. Columns are read as by
    `AdaBoostClassifier`.
    """

    def __init__(
        self,
        max_depth: int | None = 3,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        *,
        max_bins: int | None = None,
        categorical_features: Any = None,
        class_weight: Any = None,
        min_weight_fraction_leaf: float = 0.0,
        n_jobs: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.max_bins = max_bins
        self.categorical_features = categorical_features
        self.class_weight = class_weight
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.n_jobs = n_jobs

    def graph(self, title: str = "") -> list[str]:
        return tree_graph(self._fitted_forest(), self._names(), title)

    def _train(self, problem: Problem) -> Forest:
        return train_tree(
            problem,
            max_depth=MAX_ROWS if self.max_depth is None else self.max_depth,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        )
