"""Finding a column's MDLP cuts, and putting values into bins."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels
from platform_plugins.core.native import check, lib, new, pointer

Singles: TypeAlias = NDArray[np.float32]


def mdlp_cuts(values: Singles, y: Labels, max_cuts: int | None = None) -> Singles:
    """The platform's cuts, ascending. Rows whose value is NaN are left out."""
    if len(y) != len(values):
        raise ValueError(f"{len(values)} values have {len(y)} labels")
    keys = np.empty(len(values), np.int64)
    keys_pointer = pointer(keys)
    rows = lib.pp_mdlp_keys(pointer(values), pointer(y), len(values), keys_pointer)
    if rows < 0:
        raise ValueError("the labels must be class codes, from 0")
    keys[:rows].sort()  # NumPy's vectorised sort is hard to beat
    cuts, count = np.empty(rows, np.float32), new("int32_t *")
    most = rows if max_cuts is None else max_cuts
    check(lib.pp_mdlp_cuts(keys_pointer, rows, most, pointer(cuts), count))
    return cuts[: count[0]]


def assign_bins(values: Singles, thresholds: Singles) -> NDArray[np.int32]:
    """How many of the ascending thresholds each value reaches. NaN gets a last bin of its own."""
    bins = np.empty(len(values), np.int32)
    lib.pp_assign_bins(
        pointer(values), len(values), pointer(thresholds), len(thresholds), pointer(bins)
    )
    return bins
