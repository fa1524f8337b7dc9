"""scikit-learn's ensembles."""

from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.peers.adapter import Peer
from platform_plugins.peers.encoding import Needs

_DEPTH, _TREES_DEPTH = "base_max_depth", "estimator__max_depth"


class _TreeEnsemble(Peer):
    def _needs(self) -> Needs:
        return super()._needs()._replace(precision=np.float32)  # which spares the trees a copy

    def _made_a_split(self, table: Numbers) -> bool:
        return any(tree.tree_.node_count > 1 for tree in self.estimator.estimators_)


class SklearnAdaBoost(_TreeEnsemble):
    """Its trees' depth has the name that it has in our AdaBoost."""

    def __init__(self) -> None:
        super().__init__(ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=1)))
        self.settings[_DEPTH] = self.settings.pop(_TREES_DEPTH)

    def _spellings(self) -> dict[str, str]:
        return super()._spellings() | dict.fromkeys([_DEPTH, _TREES_DEPTH], _DEPTH)

    def _configured(self, chosen: dict[str, Any]) -> Any:
        return super()._configured(
            {_TREES_DEPTH if name == _DEPTH else name: value for name, value in chosen.items()}
        )


class RandomForest(_TreeEnsemble):
    def __init__(self) -> None:
        super().__init__(ensemble.RandomForestClassifier())


class ExtraTrees(_TreeEnsemble):
    def __init__(self) -> None:
        super().__init__(ensemble.ExtraTreesClassifier())


class Bagging(_TreeEnsemble):
    def __init__(self) -> None:
        super().__init__(ensemble.BaggingClassifier(DecisionTreeClassifier()))


class HistGradientBoosting(Peer):
    def __init__(self) -> None:
        super().__init__(ensemble.HistGradientBoostingClassifier())

    def _needs(self) -> Needs:
        """It refuses more categories than bins."""
        return Needs(takes_nan=True, max_levels=self.settings["max_bins"])

    def _train(self, table: Numbers, y: Labels, weights: Floats | None) -> None:
        if self.settings["categorical_features"] == "from_dtype":
            self.estimator.set_params(categorical_features=list(self.encode.levels) or None)
        # On large data it holds out a stratified part, which needs two rows of each class.
        if self.settings["early_stopping"] == "auto" and np.bincount(y).min() < 2:
            self.estimator.set_params(early_stopping=False)
        super()._train(table, y, weights)

    def _made_a_split(self, table: Numbers) -> bool:
        return any(len(tree.nodes) > 1 for trees in self.estimator._predictors for tree in trees)
