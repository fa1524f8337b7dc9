"""Fitting a softmax of the votes to held-out rows."""

from bisect import bisect_left

import numpy as np

from platform_plugins.arrays import Floats, Labels

# A grid, so that the last bits of `exp`, which differ between processors, do not reach the model.
_SHARPNESSES = [2 ** (step / 8) for step in range(-40, 104)]
_LEAST_LOGIT = -60.0  # adds nothing to a sum of at least 1, and spares `exp` its slow underflow


def calibrate(shares: Floats, y: Labels, weights: Floats, evidence: float) -> tuple[float, float]:
    """The least log loss of `softmax(sharpness * shares)`, and the sharpness that gives it.

    `shares` is classes x rows. The labels are doubted by one row in `evidence`, in the spirit
    of Laplace's rule of succession: a few rows without a mistake do not justify certainty.
    """
    weights = weights / weights.sum()
    doubt = 1 / (evidence + 2)
    gaps = shares - shares.max(axis=0)
    label_gaps = (1 - doubt) * gaps[y, np.arange(len(y))] + doubt * gaps.mean(axis=0)

    def odds_at(sharpness: float) -> Floats:
        odds: Floats = np.exp(np.maximum(sharpness * gaps, _LEAST_LOGIT))
        return odds

    def slope(sharpness: float) -> float:
        odds = odds_at(sharpness)
        expected_gaps = (odds * gaps).sum(axis=0) / odds.sum(axis=0)
        return float((weights * (expected_gaps - label_gaps)).sum())

    # The loss is convex, so its slope only rises.
    sharpness = _SHARPNESSES[bisect_left(_SHARPNESSES, 0.0, hi=len(_SHARPNESSES) - 1, key=slope)]
    losses = np.log(odds_at(sharpness).sum(axis=0)) - sharpness * label_gaps
    return float((weights * losses).sum()), sharpness
