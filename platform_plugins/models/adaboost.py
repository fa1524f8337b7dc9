"""Multi-class AdaBoost."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from platform_plugins import registry
from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.fitted import FittedModel, pose
from platform_plugins.core.recipes import AdaBoostRecipe
from platform_plugins.core.samme import Committee, boost
from platform_plugins.core.settings import checked
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier, Ensemble, Smoothing
from platform_plugins.models.boosted_model import BoostedModel
from platform_plugins.schema.schema import Schema


@dataclass(eq=False, repr=False)
class AdaBoost(AdaBoostRecipe, BoostedModel):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    A numeric column with more than `max_bins` distinct values is binned once, which is the only
    approximation; `max_bins=None` tries every threshold. `base_model` names a registered model
    to boost in place of the trees.
    """

    base_model: str | None = field(default=None, kw_only=True)
    base_hyperparameters: dict[str, Any] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._weak_learner()

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        if self._weak_learner() is None:
            return super().trainModel(weights, smoothing)
        rows, settings = self.data, self._settings()
        schema = Schema.of_states(rows.features, rows.className, rows.states)

        def fit(weights: Floats, seed: int) -> Any:
            member: Any = self._weak_learner()
            if "random_state" in member.getValidHyperparameters():
                member.setHyperparameters(
                    {"random_state": seed, **(self.base_hyperparameters or {})}
                )
            described = rows.features, rows.className, rows.states
            return member.fit(rows.X, rows.y, *described, smoothing, weights)

        problem = pose(schema, settings, rows.X, rows.y, rows.given_weights)
        committee = boost(problem, settings, fit, _predictions)
        return self._adopt(FittedModel(schema, committee, settings, np.ones(len(rows.X), np.bool_)))

    def usesSmoothing(self) -> bool:
        learner = self._weak_learner()
        return learner is not None and learner.usesSmoothing()

    def graph(self, title: str = "") -> list[str]:
        of_trees = not isinstance(self.getModel(), Committee)
        return super().graph(title) if of_trees else Ensemble.graph(self, title)

    def getNEstimators(self) -> int:
        return self.n_estimators

    def setNEstimators(self, n_estimators: int) -> None:
        self.n_estimators = checked("n_estimators", n_estimators)

    def getBaseMaxDepth(self) -> int | None:
        return self.base_max_depth

    def setBaseMaxDepth(self, depth: int | None) -> None:
        self.base_max_depth = checked("base_max_depth", depth)

    def _sizes(self) -> tuple[int, int, int]:
        if not isinstance(self.getModel(), Committee):
            return super()._sizes()
        counts = Ensemble.getNumberOfNodes, Ensemble.getNumberOfEdges, Ensemble.getNumberOfStates
        nodes, edges, states = (count(self) for count in counts)
        return nodes, edges, states

    def _weak_learner(self) -> Classifier | None:
        """A new, unfitted `base_model`."""
        if self.base_model is None:
            if self.base_hyperparameters is not None:
                raise InputError("base_hyperparameters would have no effect without a base_model")
            return None
        if not isinstance(self.base_model, str):
            raise InputError(f"base_model must be a model's name, not {self.base_model!r}")
        self._refuse_tree_settings("base_model")
        try:
            learner = registry.installed().create(self.base_model)
            learner.setHyperparameters(self.base_hyperparameters or {})
        except InputError as error:
            raise InputError(f"base_model: {error}") from None
        return learner


def _predictions(member: Classifier, X: Numbers) -> Labels:
    return np.asarray(member.predict(X), np.int32)
