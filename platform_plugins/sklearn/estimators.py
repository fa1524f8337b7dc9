"""The estimators. As scikit-learn requires, hyperparameters are checked by `fit`."""

from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend
from platform_plugins.core.describing import tree_graph
from platform_plugins.core.recipes import AdaBoostRecipe, AutoRecipe, TreeRecipe
from platform_plugins.sklearn.base import BoostedClassifier, ForestClassifier


@dataclass(eq=False, repr=False)
class AdaBoostClassifier(AdaBoostRecipe, BoostedClassifier):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    Numbers are ordered; string, boolean and categorical columns are categories, and so are the
    columns in `categorical_features` ("all", names, positions or a mask). A numeric column with
    more than `max_bins` distinct values is binned once; `max_bins=None` tries every threshold.
    """


@dataclass(eq=False, repr=False)
class AdaBoostAutoClassifier(AutoRecipe, BoostedClassifier):
    """SAMME whose settings are chosen by cross-validation on the training rows.

    Probabilities are a softmax of the votes, at a temperature fitted on the out-of-fold votes,
    and scores are their logarithms. Columns are read as by `AdaBoostClassifier`.
    """

    @property
    def best_params_(self) -> dict[str, Any]:
        """What cross-validation chose, as arguments for `AdaBoostClassifier`."""
        chosen = AdaBoostRecipe.arguments_for(cast(Blend, self._fitted().forest).leader)
        return chosen | {"categorical_features": self.categorical_features}

    def _decisions(self, scores: Floats) -> Floats:
        # The floor keeps scores finite, which CalibratedClassifierCV needs.
        return super()._decisions(np.log(np.maximum(scores, np.finfo(np.float64).tiny)))


@dataclass(eq=False, repr=False)
class DecisionTreeClassifier(TreeRecipe, ForestClassifier):
    """A weighted-Gini tree: `x == v` tests on categories, `x <= t` tests on numbers.

    `max_depth=None` sets no limit. The minimums count rows, not weight. Columns are read as by
    `AdaBoostClassifier`.
    """

    def graph(self, title: str = "") -> list[str]:
        return tree_graph(self._fitted().forest, self._names(), title)


ESTIMATORS = AdaBoostClassifier, AdaBoostAutoClassifier, DecisionTreeClassifier
