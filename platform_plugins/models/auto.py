"""AdaBoost that tunes and calibrates itself."""

from dataclasses import dataclass
from typing import cast

from platform_plugins.core.blend import Blend
from platform_plugins.core.recipes import AutoRecipe
from platform_plugins.core.tuning import choice_notes
from platform_plugins.models.boosted_model import BoostedModel


@dataclass(eq=False, repr=False)
class AdaBoostAuto(AutoRecipe, BoostedModel):
    """SAMME whose settings are chosen by cross-validation on the training rows.

    Probabilities are a softmax of the votes, at a temperature fitted on the out-of-fold votes.
    `getNotes` says what was chosen, and `getModel` has it as attributes.
    """

    def getModel(self) -> Blend:
        return cast(Blend, self._fitted().forest)

    def _findings(self) -> list[str]:
        return choice_notes(self.getModel())
