"""The platform's KFold and StratifiedKFold, row for row and in its order."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels
from platform_plugins.core.shuffle import Shuffler

Rows: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True)
class Partition:
    """Fold f tests `order[bounds[f]:bounds[f + 1]]` and trains on the rest of `order`."""

    order: Rows
    bounds: Rows

    def train(self, fold: int) -> Rows:
        return np.delete(self.order, slice(self.bounds[fold], self.bounds[fold + 1]))

    def test(self, fold: int) -> Rows:
        return self.order[self.bounds[fold] : self.bounds[fold + 1]]


def k_fold(rows: int, folds: int, seed: int) -> Partition:
    """As on the platform, the last `rows % folds` shuffled rows are never tested."""
    order = Shuffler(seed).permutation(rows).astype(np.intp)
    return Partition(order, np.arange(folds + 1) * (rows // folds))


def stratified_k_fold(y: Labels, folds: int, seed: int) -> Partition:
    """Each class is dealt out evenly, and its remainder goes to folds chosen at random."""
    shuffler = Shuffler(seed)
    dealt, destinations = [], []
    for members in np.split(_stable_order(y), np.bincount(y).cumsum()[:-1]):
        dealt.append(members[shuffler.permutation(len(members))])
        share, remainder = divmod(len(members), folds)
        destinations.append(np.arange(folds, dtype=np.int32).repeat(share))
        if remainder:
            destinations.append(shuffler.permutation(folds)[:remainder])
    fold_of = np.concatenate(destinations)
    sizes = np.bincount(fold_of, minlength=folds)
    return Partition(np.concatenate(dealt)[_stable_order(fold_of)], np.append(0, sizes.cumsum()))


def _stable_order(codes: Labels) -> Rows:
    # NumPy sorts integers of up to 16 bits by radix, several times faster than wider ones.
    return codes.astype(np.min_scalar_type(codes.max())).argsort(kind="stable")
