"""Putting the trees of many runs into one forest."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from platform_plugins.core.forest import Forest, Records, Stop
from platform_plugins.core.native import SHARE
from platform_plugins.core.tuning.folding import Folding
from platform_plugins.core.tuning.race import Entrant


@dataclass(frozen=True)
class _Piece:
    """The trees that one stage added to one run."""

    forest: Forest
    progress: float  # through that run
    factor: float  # on their votes
    first_statistic: int  # of their fold, among those of all folds


def joined(folding: Folding, weights: dict[Entrant, float], features: int) -> Forest:
    """The trees are in the order of their runs' progress, so that a stage is a blend too."""
    rows = sum(fold.training_rows for fold in folding.folds)
    offsets = list(accumulate((len(fold.statistics) for fold in folding.folds), initial=0))
    pieces = [
        _Piece(added, rounds / entrant.best.rounds, weight * run.fold.training_rows / rows, offset)
        for entrant, weight in weights.items()
        for run, offset in zip(entrant.runs, offsets[:-1], strict=True)
        for rounds, added in run.stages.items()
        if rounds <= entrant.best.rounds
    ]
    voting = sorted((piece for piece in pieces if piece.factor), key=lambda piece: piece.progress)
    # If nothing held on the held-out rows, one tree without a vote stands for them all.
    pieces = voting or [_Piece(pieces[0].forest.rounds(0, 1), 1, 0, 0)]

    trees = _concatenated([piece.forest.trees for piece in pieces])
    nodes = _concatenated([piece.forest.nodes for piece in pieces])
    trees["alpha"] = np.concatenate([piece.factor * piece.forest.alphas for piece in pieces])
    statistics = tuple(statistic for fold in folding.folds for statistic in fold.statistics)
    if statistics:
        shifts = np.repeat(
            [p.first_statistic for p in pieces], [len(p.forest.nodes) for p in pieces]
        )
        nodes["feature"] += shifts * (nodes["feature"] >= features)
    shares = _keep_only_votes(trees, nodes)
    trees.flags.writeable = nodes.flags.writeable = shares.flags.writeable = False
    return Forest(
        trees, nodes, shares, features, folding.trained, Stop.ALL_ROUNDS, statistics=statistics
    )


def _concatenated(arrays: list[Records]) -> Records:
    """As bytes, since NumPy copies records field by field."""
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


def _keep_only_votes(trees: Records, nodes: Records) -> Records:
    """One share for each leaf, of the class that it votes for. The others meant little."""
    leaves = np.flatnonzero(nodes["label"] >= 0)
    counts = trees["shares"] = (trees["nodes"] + 1) // 2
    nodes["first"][leaves] = np.arange(len(leaves)) - np.repeat(counts.cumsum() - counts, counts)
    nodes["shares"][leaves] = 1
    shares = np.ones(len(leaves), SHARE)
    shares["label"] = nodes["label"][leaves]
    return shares
