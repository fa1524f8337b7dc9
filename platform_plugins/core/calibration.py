"""Probabilities as a softmax of the votes, and the temperature that fits them best."""

from dataclasses import dataclass

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.forest import Forest


@dataclass(frozen=True, eq=False)
class CalibratedForest(Forest):
    """One run of SAMME, with the settings that were chosen for it.

    Its probabilities are `softmax(votes / temperature)` over the trained classes.
    """

    temperature: float
    max_depth: int
    learning_rate: float
    min_samples_leaf: int

    def _vote_shares(
        self, X: Numbers, n_jobs: int | None, votes: Floats | None, total: float
    ) -> Floats:
        # From the shares, whose ties are exact, so that `classes` stays the first maximum.
        logits = super()._vote_shares(X, n_jobs, votes, total)
        logits -= logits.max(axis=1, keepdims=True)
        logits *= total / self.temperature
        odds: Floats = np.exp(logits, out=logits)
        odds[:, ~self.trained] = 0
        odds /= odds.sum(axis=1, keepdims=True)
        return odds
