"""Multi-class AdaBoost."""

from dataclasses import dataclass

from platform_plugins.core.recipes import AdaBoostRecipe
from platform_plugins.core.settings import checked
from platform_plugins.models.boosted_model import BoostedModel


@dataclass(eq=False, repr=False)
class AdaBoost(AdaBoostRecipe, BoostedModel):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    A numeric column with more than `max_bins` distinct values is binned once, which is the only
    approximation; `max_bins=None` tries every threshold.
    """

    def getNEstimators(self) -> int:
        return self.n_estimators

    def setNEstimators(self, n_estimators: int) -> None:
        self.n_estimators = checked("n_estimators", n_estimators)

    def getBaseMaxDepth(self) -> int | None:
        return self.base_max_depth

    def setBaseMaxDepth(self, depth: int | None) -> None:
        self.base_max_depth = checked("base_max_depth", depth)
