"""The platform's discretizers. The arithmetic is its own, in float32, so the cuts are too."""

import math
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from platform_plugins.arrays import Labels
from platform_plugins.core.mdlp import Singles, mdlp_cuts
from platform_plugins.errors import InputError

LARGEST_VALUE = float(np.finfo(np.float32).max) / 2  # so that sums and differences stay finite
_FEWEST_BINS = 3
_UPWARDS = np.array(np.inf, np.float32)


@dataclass(frozen=True)
class Discretizer:
    """`find_cuts(columns, y)` gives the inner cuts of each training column, ignoring NaN."""

    find_cuts: Callable[[Singles, Labels], list[Singles]]
    fewest_rows: int = 1
    cut_joins_lower_bin: bool = False

    def thresholds(self, columns: Singles, y: Labels) -> list[Singles]:
        """For each column, the least value of each bin after the first."""
        if len(columns) and len(y) < self.fewest_rows:
            raise InputError(
                f"the discretizer needs {self.fewest_rows} training rows, but has {len(y)}"
            )
        found = self.find_cuts(columns, y)
        if self.cut_joins_lower_bin:
            return [np.nextafter(cuts, _UPWARDS) for cuts in found]
        return [_as_bisected(cuts) for cuts in found]


def _as_bisected(cuts: Singles) -> Singles:
    """Rounding can leave quantiles out of order, and the platform bisects them all the same.

    These ascending thresholds give the bins that its bisection does.
    """
    listed, ascending = cuts.tolist(), np.unique(cuts)
    bins = [0, *(bisect_right(listed, cut) for cut in ascending.tolist())]
    return ascending.repeat(np.diff(bins))


def _unsupervised(find_cuts: Callable[[Singles], Singles], fewest_rows: int) -> Discretizer:
    """`find_cuts` takes the values of one column, without its NaNs."""
    return Discretizer(
        lambda columns, y: [find_cuts(values[~np.isnan(values)]) for values in columns], fewest_rows
    )


def _uniform_cuts(present: Singles, bins: int) -> Singles:
    if len(present) == 0 or present.min() == present.max():
        return present[:0]
    return _edges(present.min(), present.max(), bins)[1:-1]


def _quantile_cuts(values: Singles, bins: int) -> Singles:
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
    unrepeated: Singles = cuts[np.append(True, cuts[1:] != cuts[:-1])]
    return unrepeated[1:-1]


def _proportional_cuts(values: Singles, growth: Callable[[int], float]) -> Singles:
    return _quantile_cuts(values, max(_FEWEST_BINS, int(growth(len(values) or 1))))


def _edges(first: np.float32, last: np.float32, bins: int) -> Singles:
    return first + (last - first) / np.float32(bins) * np.arange(bins + 1, dtype=np.float32)


DISCRETIZERS = {
    "mdlp": Discretizer(mdlp_cuts, cut_joins_lower_bin=True),
    **{f"mdlp{n}": Discretizer(partial(mdlp_cuts, max_cuts=n), n) for n in (3, 4, 5)},
    "pkisqrt": _unsupervised(partial(_proportional_cuts, growth=math.sqrt), _FEWEST_BINS),
    "pkilog": _unsupervised(partial(_proportional_cuts, growth=math.log), _FEWEST_BINS),
    **{f"bin{n}u": _unsupervised(partial(_uniform_cuts, bins=n), n) for n in range(3, 11)},
    **{f"bin{n}q": _unsupervised(partial(_quantile_cuts, bins=n), n) for n in range(3, 11)},
}
