"""Finding MDLP cuts, and putting values into bins. Tables are columns x rows."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels
from platform_plugins.core.native import Control, lib, pointer

Singles: TypeAlias = NDArray[np.float32]

_CELLS_AT_ONCE = 2**15  # short columns share the cost of a call, and their keys stay in cache


def mdlp_cuts(columns: Singles, y: Labels, max_cuts: int | None = None) -> list[Singles]:
    """The platform's cuts of each column, ascending. Cells that are NaN are left out."""
    count, rows = columns.shape
    if len(y) != rows:
        raise ValueError(f"{rows} values have {len(y)} labels")
    most, step = rows if max_cuts is None else max_cuts, _CELLS_AT_ONCE // (rows + 1) + 1
    found = []
    for first in range(0, count, step):
        found += _block_cuts(columns[first : first + step], y, most)
    return found


def _block_cuts(block: Singles, y: Labels, most: int) -> list[Singles]:
    keys = np.empty(block.shape, np.int64)
    if lib.pp_mdlp_keys(pointer(block), pointer(y), *block.shape, pointer(keys)):
        raise ValueError("the labels must be class codes, from 0")
    keys.sort()  # NumPy's vectorised sort is hard to beat
    cuts, bounds = np.empty(block.size, np.float32), np.empty(len(block) + 1, np.int64)
    control, outputs = Control(threads=1), (pointer(cuts), pointer(bounds))
    control.check(lib.pp_mdlp_cuts(pointer(keys), *block.shape, most, control.struct, *outputs))
    used = cuts[: bounds[-1]].copy()
    return [used[start:end] for start, end in pairwise(bounds.tolist())]


def assign_bins(columns: Singles, thresholds: Sequence[Singles]) -> NDArray[np.int32]:
    """How many of its column's ascending thresholds each value reaches. NaN gets the bin after."""
    if len(thresholds) != len(columns):
        raise ValueError(f"{len(columns)} columns have {len(thresholds)} lists of thresholds")
    bins = np.empty(columns.shape, np.int32)
    if thresholds:
        joined, bounds = np.concatenate(thresholds), [0, *accumulate(map(len, thresholds))]
        lib.pp_assign_bins(pointer(columns), *columns.shape, pointer(joined), bounds, pointer(bins))
    return bins
