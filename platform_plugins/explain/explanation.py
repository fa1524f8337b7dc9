"""Fitting a boosted model on one fold, and measuring what the page shows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from platform_plugins import theory
from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend
from platform_plugins.datasets import Dataset
from platform_plugins.errors import InputError
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design, Fold, Part
from platform_plugins.harness.scores import SCORES
from platform_plugins.models.boosted_model import BoostedModel


def boosted(configured: ConfiguredModel) -> BoostedModel:
    """A new model, if it is one that can be explained."""
    model = configured.create()
    if not isinstance(model, BoostedModel):
        raise InputError(
            f"explain replays the rounds of this package's boosted models, and {configured.name} is"
            " not one; choose -m AdaBoost or -m AdaBoostAuto"
        )
    return model


@dataclass(frozen=True, eq=False)
class Explanation:
    dataset: Dataset
    design: Design
    configured: ConfiguredModel
    fold: Fold
    model: BoostedModel

    @classmethod
    def fit(cls, dataset: Dataset, design: Design, configured: ConfiguredModel) -> "Explanation":
        """On the first fold that `run` would use."""
        model, fold = boosted(configured), design.fold(dataset, *design.splits()[0])
        fold.fit(model)
        return cls(dataset, design, configured, fold, model)

    @cached_property
    def trace(self) -> theory.Trace | None:
        """A blend's trees come from many runs on other folds, so they cannot be replayed."""
        if isinstance(self.model.getModel(), Blend):
            return None
        return theory.trace(self.model, self.fold.train.X, self.fold.train.y)

    @cached_property
    def training_error(self) -> Floats:
        return self.trace.ensemble_error if self.trace else self._errors(self.fold.train)

    @cached_property
    def held_out_error(self) -> Floats:
        return self._errors(self.fold.test)

    @property
    def bounds_coincide(self) -> bool:
        """As they do with two classes."""
        trace = self.trace
        return trace is not None and bool(np.allclose(trace.log_margin_bound, trace.log_bound))

    @property
    def held_out_score(self) -> float:
        test = self.fold.test
        return SCORES[self.design.score].compute(test.y, self.model.predict_proba(test.X))

    def margins(self, part: Part, rounds: int | None = None) -> Floats:
        return theory.margins(self.model, part.X, part.y, rounds=rounds, normalized=True)

    def findings(self) -> list[str]:
        errors, rows = self.held_out_error, len(self.fold.test.y)
        if self.trace is None:
            return [
                f"The model blends {len(errors):,} trees from runs on different folds, so no bound"
                f" applies. Its error is {self.training_error[-1]:.3g} on the training rows, and"
                f" {errors[-1]:.3g} on the held-out rows ({rows:,})."
            ]
        held_out = (
            f"On the held-out rows ({rows:,}), of which the bounds say nothing, the error ends at"
            f" {errors[-1]:.3g}"
        )
        if errors.min() < errors[-1]:
            held_out += (
                f"; its lowest, picked with hindsight, is {errors.min():.3g} after round"
                f" {errors.argmin() + 1:,}"
            )
        return [*self.trace.findings(), f"{held_out}."]

    def _errors(self, part: Part) -> Floats:
        return np.array([1 - score for score in self.model.staged_score(part.X, part.y)])
