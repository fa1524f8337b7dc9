"""Blending the validated runs. Nothing is refitted, so the calibration holds for the result."""

import math
from dataclasses import replace

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend, Validation
from platform_plugins.core.settings import Settings
from platform_plugins.core.threads import thread_count
from platform_plugins.core.training import Encoded, train_adaboost
from platform_plugins.core.tuning.calibration import Calibration, logarithms
from platform_plugins.core.tuning.candidates import UNVALIDATED
from platform_plugins.core.tuning.crew import Crew
from platform_plugins.core.tuning.folding import Folding
from platform_plugins.core.tuning.joining import joined
from platform_plugins.core.tuning.race import race

_PASSES = 1000  # over the table, roughly


def train_auto(data: Encoded, settings: Settings) -> Blend:
    with Crew(thread_count(settings.n_jobs, data.problem.X.size * _PASSES)) as crew:
        folding = Folding(data, settings, crew)
        if not folding.folds:
            return _unvalidated(data, settings, folding.evidence)
        standings = race(folding, settings, data.problem.report)
        factors = {e: say * e.best.calibration.sharpness for e, say in standings if say}
        votes = sum(factor * entrant.best.votes for entrant, factor in factors.items())
        assert isinstance(votes, np.ndarray)
        start = Calibration(1, np.zeros(votes.shape[1]), math.inf)
        calibration = folding.calibrate(votes, len(folding.folds), start)

    weights = {entrant: factor * calibration.sharpness for entrant, factor in factors.items()}
    bias = np.zeros(len(folding.trained))
    bias[folding.trained] = sum((w * e.head_start for e, w in weights.items()), calibration.bias)
    leading = min((e for e, _ in standings if not e.logistic), key=lambda entrant: entrant.loss)
    return Blend(
        **joined(folding, weights, len(data.gaps)).common_fields(),
        temperature=1.0,
        bias=tuple(bias.tolist()),
        leader=_as_arguments(leading.settings, leading.best.rounds, len(data.gaps)),
        validation=_validation(folding, votes, calibration),
    )


def _unvalidated(data: Encoded, given: Settings, evidence: float) -> Blend:
    """By Laplace's rule of succession, a unanimous vote has odds of rows + 1 to 1."""
    settings = UNVALIDATED.settings(given, len(data.gaps), evidence)
    forest = train_adaboost(data, settings)
    log_odds = float(logarithms(np.array([evidence + 1]))[0])
    return Blend(
        **forest.common_fields(),
        temperature=(math.fsum(forest.alphas) or 1) / log_odds,
        bias=(0.0,) * len(forest.trained),
        leader=settings,
    )


def _as_arguments(settings: Settings, rounds: int, features: int) -> Settings:
    """The derived columns, which `max_features` may have counted, are ours alone."""
    tried = min(int(settings.max_features or features), features)
    return replace(settings, n_estimators=rounds, max_features=tried)


def _validation(folding: Folding, votes: Floats, calibration: Calibration) -> Validation:
    y, weights = folding.truth(len(folding.folds))
    predicted = (calibration.sharpness * votes + calibration.bias).argmax(axis=1)
    totals = np.bincount(y, weights, len(folding.log_shares))
    total = math.fsum(totals)
    return Validation(
        log_loss=calibration.loss,
        accuracy=min(math.fsum(np.bincount(y, weights * (predicted == y))) / total, 1.0),
        guessing_log_loss=-math.fsum(totals * folding.log_shares) / total,
        guessing_accuracy=float(totals[folding.log_shares.argmax()]) / total,
    )
