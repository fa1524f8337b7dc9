"""AdaBoost that tunes and calibrates itself."""

from dataclasses import dataclass
from typing import cast

import numpy as np

from platform_plugins.arrays import Data, Numbers, as_numbers
from platform_plugins.core.blend import Blend
from platform_plugins.core.copies import in_order_of_appearance
from platform_plugins.core.describing import blend_notes
from platform_plugins.core.recipes import AutoRecipe
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Encoded
from platform_plugins.errors import InputError
from platform_plugins.models.boosted_model import BoostedModel


@dataclass(eq=False, repr=False)
class AdaBoostAuto(AutoRecipe, BoostedModel):
    """A blend of boosting runs, chosen and calibrated on folds of the training rows.

    `getNotes` gives its out-of-fold scores.
    """

    def setRowStructure(self, groups: Data | None = None, times: Data | None = None) -> None:
        """The next `fit` holds out the rows of a group, or of a stretch of time, together."""
        self._structure = _checked(groups, "groups"), _checked(times, "times")

    def grow(self, data: Encoded, settings: Settings) -> Blend:  # type: ignore[override]
        problem = data.problem
        if structure := vars(self).pop("_structure", None):
            if any(column is not None and len(column) != len(problem.y) for column in structure):
                raise InputError(
                    f"setRowStructure needs one value for each of {len(problem.y)} samples"
                )
            groups, problem.times = structure
            problem.groups = None if groups is None else in_order_of_appearance(groups)
        return AutoRecipe.grow(data, settings)

    def getModel(self) -> Blend:
        return cast(Blend, self._fitted().forest)

    def _findings(self) -> list[str]:
        return [*blend_notes(self.getModel()), *super()._findings()]


def _checked(values: Data | None, name: str) -> Numbers | None:
    if values is None:
        return None
    numbers = as_numbers(values, name, 1)
    if not np.isfinite(numbers).all():
        raise InputError(f"{name} must not hold NaN or infinity")
    return numbers.copy()
