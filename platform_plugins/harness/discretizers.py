"""The platform's discretizers. On float32 columns the arithmetic is its own, so the cuts are too.

Float64 columns are cut by the same rules, and keep their precision.
"""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.mdlp import assign_bins, mdlp_cuts
from platform_plugins.errors import InputError

_FEWEST_BINS = 3
_SINGLE = np.finfo(np.float32)
_LARGEST_DOUBLE = np.finfo(np.float64).max / 4  # so that sums and differences stay finite


@dataclass(frozen=True)
class Discretizer:
    """`find_cuts(columns, y)` gives the inner cuts of each training column, ignoring NaN."""

    find_cuts: Callable[[Numbers, Labels], list[Numbers]]
    fewest_rows: int = 1
    cut_joins_lower_bin: bool = False

    def thresholds(self, columns: Numbers, y: Labels) -> list[Numbers]:
        """For each column, the least value of each bin after the first."""
        if len(columns) and len(y) < self.fewest_rows:
            raise InputError(
                f"the discretizer needs {self.fewest_rows} training rows, but has {len(y)}"
            )
        found = self.find_cuts(columns, y)
        if self.cut_joins_lower_bin:
            return [np.nextafter(cuts, np.full_like(cuts, np.inf)) for cuts in found]
        return [_as_bisected(cuts) for cuts in found]


def fits_float32(values: Floats) -> bool:
    """Whether float32 holds these values exactly, as in a workspace, or with room between them."""
    if (np.abs(values) > _SINGLE.max / 2).any():
        return False
    if np.array_equal(values, values.astype(np.float32), equal_nan=True):
        return True
    distinct = np.unique(values)
    return not (np.diff(distinct) < 4 * _SINGLE.eps * np.abs(distinct[1:]) + _SINGLE.tiny).any()


def bins_of(columns: Numbers, thresholds: list[Numbers]) -> Numbers:
    """How many of its column's thresholds each value reaches. NaN gets the bin after."""
    if columns.dtype == np.float32:
        return assign_bins(columns, thresholds)
    pairs = zip(columns, thresholds, strict=True)
    return np.array(
        [cuts.searchsorted(values, "right") + np.isnan(values) for values, cuts in pairs]
    )


def _entropy_cuts(columns: Numbers, y: Labels, max_cuts: int | None = None) -> list[Numbers]:
    if columns.dtype == np.float32:
        return mdlp_cuts(columns, y, max_cuts)
    found = []
    for values in columns:  # only the values' order matters, so their ranks can stand in
        distinct, ranks = np.unique(_bounded(values), return_inverse=True)
        stand_ins = np.where(np.isnan(values), np.nan, ranks).astype(np.float32)
        [cuts] = mdlp_cuts(stand_ins[None], y, max_cuts)
        found.append(np.interp(cuts, np.arange(len(distinct)), distinct))
    return found


def _bounded(values: Numbers) -> Numbers:
    return values if values.dtype == np.float32 else values.clip(-_LARGEST_DOUBLE, _LARGEST_DOUBLE)


def _as_bisected(cuts: Numbers) -> Numbers:
    """Rounding can leave quantiles out of order, and the platform bisects them all the same.

    These ascending thresholds give the bins that its bisection does.
    """
    listed, ascending = cuts.tolist(), np.unique(cuts)
    bins = [0, *(bisect_right(listed, cut) for cut in ascending.tolist())]
    return ascending.repeat(np.diff(bins))


def _unsupervised(find_cuts: Callable[[Numbers], Numbers], fewest_rows: int) -> Discretizer:
    """`find_cuts` takes the finite values of one column."""
    return Discretizer(
        lambda columns, y: [find_cuts(_bounded(values[np.isfinite(values)])) for values in columns],
        fewest_rows,
    )


def _uniform_cuts(present: Numbers, bins: int) -> Numbers:
    if len(present) == 0 or present.min() == present.max():
        return present[:0]
    return _edges(present.min(), present.max(), bins)[1:-1]


def _quantile_cuts(values: Numbers, bins: int) -> Numbers:
    present = np.sort(values)
    if len(present) == 0 or present[0] == present[-1]:
        return present[:0]
    percents = _edges(np.float32(0), np.float32(100), bins)
    last = np.float32(len(present) - 1)
    below = ((last * percents).astype(np.float64) / 100).astype(np.intp).clip(0, len(present) - 2)
    lower, upper = below.astype(np.float32) / last, (below + 1).astype(np.float32) / last
    # Past 2**24 rows, neighbouring positions can be one float32. The platform then divides by 0.
    fraction = np.zeros(bins + 1)
    np.divide(
        percents.astype(np.float64) / 100 - lower, upper - lower, fraction, where=upper > lower
    )
    cuts = present[below] + (present[below + 1] - present[below]) * fraction.astype(np.float32)
    unrepeated: Numbers = cuts[np.append(True, cuts[1:] != cuts[:-1])]
    return unrepeated[1:-1]


def _proportional_cuts(values: Numbers, growth: Callable[[int], float]) -> Numbers:
    return _quantile_cuts(values, max(_FEWEST_BINS, int(growth(len(values) or 1))))


def _edges(first: np.floating, last: np.floating, bins: int) -> Numbers:
    steps = np.arange(bins + 1, dtype=first.dtype)
    edges: Numbers = first + (last - first) / steps[-1] * steps
    return edges


DISCRETIZERS = {
    "mdlp": Discretizer(_entropy_cuts, cut_joins_lower_bin=True),
    **{f"mdlp{n}": Discretizer(partial(_entropy_cuts, max_cuts=n), n) for n in (3, 4, 5)},
    "pkisqrt": _unsupervised(partial(_proportional_cuts, growth=math.sqrt), _FEWEST_BINS),
    "pkilog": _unsupervised(partial(_proportional_cuts, growth=math.log), _FEWEST_BINS),
    **{f"bin{n}u": _unsupervised(partial(_uniform_cuts, bins=n), n) for n in range(3, 11)},
    **{f"bin{n}q": _unsupervised(partial(_quantile_cuts, bins=n), n) for n in range(3, 11)},
}
