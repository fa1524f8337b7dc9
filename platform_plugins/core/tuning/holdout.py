"""Which rows are held out together, and the folds that result."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers, dense_row
from platform_plugins.core.copies import copy_groups, in_order_of_appearance
from platform_plugins.core.folds import Rows, grouped_k_fold, ordered_folds
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError

Split: TypeAlias = tuple[Rows, Rows]  # the training rows and the held-out ones

_FOLDS = 5
_FEWEST_SPARE_ROWS = 8  # beyond one a class; with fewer, held-out rows say nothing
_CROWD = 20  # so many repeats of one row are seldom copies


def observations(problem: Problem, weights: Floats) -> tuple[Rows, Labels]:
    """The rows to use, and a number from 0 up that is shared by those of one observation."""
    rows = np.flatnonzero(weights)
    if problem.groups is not None:
        return rows, in_order_of_appearance(problem.groups[rows])
    cells = in_order_of_appearance(copy_groups(problem.X)[rows])
    if cells.max() == len(rows) - 1:
        return rows, cells
    if not isinstance(problem.folds, Sequence):  # a user's folds name every row
        kept = _given_once(_refined(_refined(cells, problem.y[rows]), weights[rows]))
        rows, cells = rows[kept], cells[kept]
    sizes = np.bincount(cells)
    if _is_crowded(problem.X, rows, sizes):
        natural = np.ones(len(sizes), np.bool_)
    else:  # copies would agree on the label
        kinds = _refined(cells, problem.y[rows])
        natural = sizes >= _CROWD
        natural[cells[np.bincount(kinds)[kinds] == sizes[cells]]] = False
    return rows, in_order_of_appearance(np.where(natural[cells], -1 - np.arange(len(rows)), cells))


def _refined(kinds: Labels, values: Numbers) -> Labels:
    """Rows share a number if they did, and have one value."""
    pairs = kinds.astype(np.int64) * len(kinds) + in_order_of_appearance(values)
    return in_order_of_appearance(pairs)


def _given_once(kinds: Labels) -> Rows:
    """Of a table that was given two or three times over, the rows of one table."""
    counts = np.bincount(kinds)
    times = int(np.gcd.reduce(counts))
    if times > 3 or len(counts) < _CROWD:  # more likely a balanced design, or chance
        times = 1
    order = kinds.argsort(kind="stable")
    places = np.arange(len(kinds)) - np.repeat(counts.cumsum() - counts, counts)
    return np.sort(order[places < counts[kinds[order]] // times])


def _is_crowded(X: Numbers, rows: Rows, sizes: Numbers) -> bool:
    """Whether the features take so few values that new rows will mostly repeat old ones."""
    if sizes.mean() >= _CROWD:
        return True
    if np.count_nonzero(sizes == 1) > sizes.sum() / 4:
        return False
    coverage = float(len(sizes))  # of the rows that independent features would give
    for feature in range(X.shape[0]):
        counts = np.unique(dense_row(X, feature)[rows], return_counts=True)[1]
        coverage *= int(np.square(counts).sum()) / len(rows) ** 2
        if coverage < 0.03:  # far below 1, since features that go together allow fewer rows
            return False
    return True


def evidence(weights: Floats, unit_of: Labels) -> float:
    """How many equal, independent rows would give as steady a mean (Kish)."""
    totals = np.bincount(unit_of, weights / weights.max())
    return math.fsum(totals) ** 2 / math.fsum(np.square(totals))


def splits(problem: Problem, rows: Rows, unit_of: Labels, seed: int) -> list[Split]:
    """Folds of `rows`, or none if they are too few to tell anything."""
    classes, count = len(np.unique(problem.y[rows])), int(unit_of.max()) + 1
    if isinstance(problem.folds, Sequence):
        given = [_among(split, rows, len(problem.y)) for split in problem.folds]
        if not any(map(len, (test for train, test in given if len(train)))):
            raise InputError(
                "cv gives no fold with both training and held-out rows that have weight"
            )
        return [split for split in given if all(map(len, split)) and classes > 1]
    if problem.groups is not None and count == 1:
        raise InputError("all rows are in one group, so none can be held out")
    spare = (count if problem.groups is None else len(rows)) - classes
    if classes == 1 or spare < _FEWEST_SPARE_ROWS:
        return []
    folds = min(problem.folds or _FOLDS, count)
    if problem.times is None:
        parts = grouped_k_fold(unit_of, problem.y[rows], folds, seed)
        return [(rows[parts.train(f)], rows[parts.test(f)]) for f in range(folds)]
    periods = _periods(problem.times[rows], unit_of, folds)
    return [(np.delete(rows, period), rows[period]) for period in periods]


def _periods(times: Floats, unit_of: Labels, count: int) -> list[Rows]:
    """Stretches of time. Holding out each in turn lets the latest rows train the model too."""
    first_times = np.full(unit_of.max() + 1, np.inf)
    np.minimum.at(first_times, unit_of, times)
    count = max(min(count, len(np.unique(first_times))), 2)
    timeline = ordered_folds(first_times[unit_of], count - 1)
    return np.split(timeline.order, timeline.bounds[:-1])


def _among(split: Split, rows: Rows, count: int) -> Split:
    """A user's fold, checked, and without the rows that have no weight."""
    sides = []
    for side in map(np.asarray, split):
        if side.dtype == np.bool_ and side.shape == (count,):
            side = np.flatnonzero(side)
        if side.size and not (
            side.ndim == 1 and side.dtype.kind in "iu" and 0 <= side.min() <= side.max() < count
        ):
            raise InputError(f"cv must give (train, test) pairs of positions among {count} rows")
        sides.append(np.intersect1d(side.astype(np.intp), rows))
    train, test = sides
    if len(shared := np.intersect1d(train, test)):
        raise InputError(f"cv puts row {shared[0]} on both sides of a fold")
    return train, test
