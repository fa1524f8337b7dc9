"""The platform's KFold and StratifiedKFold, row for row, and folds by group and by time."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.shuffle import Shuffler
from platform_plugins.errors import InputError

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


@dataclass(frozen=True)
class Timeline(Partition):
    """A fold trains only on the rows before its test rows, and on none of their groups."""

    groups: Labels | None

    def train(self, fold: int) -> Rows:
        past = self.order[: self.bounds[fold]]
        if self.groups is None:
            return past
        return past[~np.isin(self.groups[past], self.groups[self.test(fold)])]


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
    return _gathered(np.concatenate(dealt), np.concatenate(destinations), folds)


def grouped_k_fold(groups: Labels, y: Labels, folds: int, seed: int) -> Partition:
    """Shuffled groups are dealt out in turn, class by class. A group's class is its commonest."""
    names, group_of = np.unique(groups, return_inverse=True)
    if len(names) < folds:
        raise InputError(f"{len(names)} groups are too few for {folds} folds")
    classes = int(y.max()) + 1
    pairs, counts = np.unique(group_of * classes + y, return_counts=True)
    commonest_first = pairs[np.argsort(-counts, kind="stable")]
    _, firsts = np.unique(commonest_first // classes, return_index=True)
    class_of = commonest_first[firsts] % classes
    shuffled = Shuffler(seed).permutation(len(names))
    fold_of = np.empty(len(names), np.int32)
    fold_of[shuffled[_stable_order(class_of[shuffled])]] = np.arange(len(names)) % folds
    return _gathered(np.arange(len(y)), fold_of[group_of], folds)


def ordered_folds(times: Floats, folds: int, groups: Labels | None = None) -> Timeline:
    """Each fold tests one of `folds + 1` periods, but the first. Equal times share a period."""
    order = times.argsort(kind="stable")
    starts = np.flatnonzero(times[order[1:]] != times[order[:-1]]) + 1
    if len(starts) < folds:
        raise InputError(f"{len(starts) + 1} different times are too few for {folds} ordered folds")
    numbers = np.arange(folds)
    even = starts.searchsorted((numbers + 1) * len(times) // (folds + 1))
    # A time with many rows pushes the periods apart, so that none is empty.
    chosen = np.maximum.accumulate(even - numbers).clip(0, len(starts) - folds) + numbers
    timeline = Timeline(order, np.append(starts[chosen], len(times)), groups)
    if not all(len(timeline.train(fold)) for fold in range(folds)):
        raise InputError(
            "an ordered fold has nothing to train on, as all its earlier rows are in the groups"
            " that it tests; use either the order or the groups"
        )
    return timeline


def _gathered(rows: Rows, fold_of: Labels, folds: int) -> Partition:
    sizes = np.bincount(fold_of, minlength=folds)
    return Partition(rows[_stable_order(fold_of)], np.append(0, sizes.cumsum()))


def _stable_order(codes: Labels) -> Rows:
    # NumPy sorts integers of up to 16 bits by radix, several times faster than wider ones.
    return codes.astype(np.min_scalar_type(codes.max())).argsort(kind="stable")
