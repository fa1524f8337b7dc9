"""Multi-class AdaBoost."""

from platform_plugins.arrays import Floats
from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.describing import stop_note
from platform_plugins.core.forest import Forest
from platform_plugins.core.training import train_adaboost
from platform_plugins.interfaces import Smoothing
from platform_plugins.models.boosted_model import BoostedModel
from platform_plugins.models.decision_tree import DecisionTree


class AdaBoost(BoostedModel):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    A numeric column with more than `max_bins` distinct values is binned once, which is the only
    approximation; `max_bins=None` tries every threshold.
    """

    def __init__(
        self,
        n_estimators: int = 50,
        base_max_depth: int = 1,
        *,
        learning_rate: float = 1.0,
        max_bins: int | None = 255,
        n_jobs: int | None = None,
    ) -> None:
        self.setNEstimators(n_estimators)
        self.setBaseMaxDepth(base_max_depth)
        self.learning_rate = checked.learning_rate(learning_rate)
        self.max_bins = checked.max_bins(max_bins)
        self.n_jobs = checked.n_jobs(n_jobs)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        """Smoothing never changes a tree's prediction, so it has no effect on boosting."""
        forest = train_adaboost(
            self._problem(),
            n_estimators=self.n_estimators,
            base_max_depth=self.base_max_depth,
            learning_rate=self.learning_rate,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        )
        self._adopt(forest)

    def getNEstimators(self) -> int:
        return self.n_estimators

    def setNEstimators(self, n_estimators: int) -> None:
        self.n_estimators = checked.n_estimators(n_estimators)

    def getBaseMaxDepth(self) -> int:
        return self.base_max_depth

    def setBaseMaxDepth(self, depth: int) -> None:
        self.base_max_depth = checked.whole_number("base_max_depth", depth)

    def _adopt(self, forest: Forest) -> None:
        super()._adopt(forest)
        self._grown_with = self.base_max_depth, self.max_bins  # setters are for the next fit
        note = stop_note(forest)
        self.notes = [note] if note else []

    def _new_member(self) -> DecisionTree:
        depth, max_bins = self._grown_with
        return DecisionTree(depth, max_bins=max_bins, n_jobs=self.n_jobs)
