"""AdaBoost that tunes and calibrates itself."""

from typing import cast

from platform_plugins.arrays import Floats
from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.calibration import CalibratedForest
from platform_plugins.core.forest import Forest
from platform_plugins.core.tuning import choice_notes, train_auto
from platform_plugins.interfaces import Smoothing
from platform_plugins.models.boosted_model import BoostedModel
from platform_plugins.models.decision_tree import DecisionTree


class AdaBoostAuto(BoostedModel):
    """SAMME whose settings are chosen by cross-validation on the training rows.

    Probabilities are a softmax of the votes, at a temperature fitted on the out-of-fold votes.
    `getNotes` says what was chosen, and `getModel` has it as attributes.
    """

    def __init__(
        self, max_estimators: int = 1000, *, max_bins: int | None = 255, n_jobs: int | None = None
    ) -> None:
        self.max_estimators = checked.n_estimators(max_estimators, "max_estimators")
        self.max_bins = checked.max_bins(max_bins)
        self.n_jobs = checked.n_jobs(n_jobs)

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        """Smoothing never changes a tree's prediction, so it has no effect on boosting."""
        forest = train_auto(
            self._problem(),
            max_estimators=self.max_estimators,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        )
        self._adopt(forest)

    def getModel(self) -> CalibratedForest:
        return cast(CalibratedForest, super().getModel())

    def _adopt(self, forest: Forest) -> None:
        super()._adopt(forest)
        self.notes = choice_notes(cast(CalibratedForest, forest))

    def _new_member(self) -> DecisionTree:
        chosen = self.getModel()
        return DecisionTree(
            chosen.max_depth,
            chosen.min_samples_split,
            chosen.min_samples_leaf,
            max_bins=self.max_bins,
            n_jobs=self.n_jobs,
        )
