"""The validated runs as one forest. Nothing is refitted, so the calibration holds for it."""

import math
from dataclasses import replace
from itertools import accumulate
from typing import Any

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend, Validation
from platform_plugins.core.forest import Forest, Stop
from platform_plugins.core.native import SHARE
from platform_plugins.core.settings import Settings
from platform_plugins.core.threads import thread_count
from platform_plugins.core.training import Encoded, train_adaboost
from platform_plugins.core.tuning.calibration import Calibration, logarithms
from platform_plugins.core.tuning.candidates import UNVALIDATED
from platform_plugins.core.tuning.crew import Crew
from platform_plugins.core.tuning.folding import Folding
from platform_plugins.core.tuning.race import Entrant, race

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
        **_joined(folding, weights, len(data.gaps)),
        temperature=1.0,
        bias=tuple(bias.tolist()),
        leader=_as_arguments(leading.settings, leading.best.rounds, len(data.gaps)),
        validation=_validation(folding, votes, calibration),
    )


def _unvalidated(data: Encoded, given: Settings, evidence: float) -> Blend:
    """By Laplace's rule of succession, a unanimous vote has odds of rows + 1 to 1."""
    settings = UNVALIDATED.settings(given, len(data.gaps), evidence)
    forest = train_adaboost(data, settings)
    return Blend(
        **forest.common_fields(),
        temperature=(math.fsum(forest.alphas) or 1)
        / float(logarithms(np.array([evidence + 1]))[0]),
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


def _joined(folding: Folding, weights: dict[Entrant, float], features: int) -> dict[str, Any]:
    """All the runs' trees, in the order of their progress, so that a stage is a blend too."""
    rows = sum(fold.training_rows for fold in folding.folds)
    offsets = list(accumulate((len(fold.statistics) for fold in folding.folds), initial=0))
    parts: list[tuple[float, Forest, float, int]] = [
        (rounds / entrant.best.rounds, added, weight * run.fold.training_rows / rows, offset)
        for entrant, weight in weights.items()
        for run, offset in zip(entrant.runs, offsets, strict=False)
        for rounds, added in run.stages.items()
        if rounds <= entrant.best.rounds
    ]
    parts.sort(key=lambda part: part[0])
    # If nothing held on the held-out rows, one tree without a vote stands for them all.
    _, forests, factors, shifts = zip(
        *([p for p in parts if p[2]] or [(0, parts[0][1].rounds(0, 1), 0.0, 0)]), strict=True
    )
    trees = _concatenated([forest.trees for forest in forests])
    nodes = _concatenated([forest.nodes for forest in forests])
    trees["alpha"] *= np.repeat(factors, [len(forest.trees) for forest in forests])
    if any(shifts):  # each fold has statistics of its own
        shift = np.repeat(shifts, [len(forest.nodes) for forest in forests]).astype(np.int32)
        nodes["feature"] += shift * (nodes["feature"] >= features)

    # A leaf keeps only its vote: its shares were those of a round's weights, and are large.
    leaves = np.flatnonzero(nodes["label"] >= 0)
    counts = trees["shares"] = (trees["nodes"] + 1) // 2
    nodes["first"][leaves] = np.arange(len(leaves)) - np.repeat(counts.cumsum() - counts, counts)
    nodes["shares"][leaves] = 1
    shares = np.ones(len(leaves), SHARE)
    shares["label"] = nodes["label"][leaves]
    trees.flags.writeable = nodes.flags.writeable = shares.flags.writeable = False
    statistics = tuple(statistic for fold in folding.folds for statistic in fold.statistics)
    forest = Forest(
        trees, nodes, shares, features, folding.trained, Stop.ALL_ROUNDS, statistics=statistics
    )
    return forest.common_fields()


def _concatenated(arrays: list[Any]) -> Any:
    """As bytes, since NumPy copies records field by field."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)
