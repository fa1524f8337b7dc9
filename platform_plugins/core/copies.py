"""Finding the rows that have the same features."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels, Numbers

Hashes: TypeAlias = NDArray[np.uint64]

SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses no bit
_HALF = np.uint64(32)
_BATCH_CELLS = 1 << 15


def copy_groups(X: Numbers) -> Labels:
    """For each sample of a features x samples array, a number from 0 up that its copies share."""
    return in_order_of_appearance(row_hashes(X))


def row_hashes(X: Numbers) -> Hashes:
    """These tell rows apart, as sorting them whole would take longer than a fit."""
    features, rows = X.shape
    keys = _scrambled(np.arange(1, features + 1, dtype=np.uint64)) | np.uint64(1)
    hashes = np.zeros(rows, np.uint64)
    if isinstance(X, np.ndarray):
        step = max(_BATCH_CELLS // max(rows, 1), 1)
        for batch in (slice(first, first + step) for first in range(0, features, step)):
            hashes += _hashes(X[batch], keys[batch, None]).sum(axis=0)
    else:  # zeros hash to zero
        cells = X.tocoo()
        np.add.at(hashes, cells.col, _hashes(cells.data, keys[cells.row]))
    return hashes


def in_order_of_appearance(values: Numbers) -> Labels:
    """Equal values share a number, from 0 up."""
    _, firsts, codes = np.unique(values, return_index=True, return_inverse=True)
    numbers: Labels = firsts.argsort().argsort().astype(np.int32)[codes]
    return numbers


def _hashes(values: Numbers, keys: Hashes) -> Hashes:
    canonical = np.where(np.isnan(values), np.nan, values.astype(np.float64) + 0.0)  # -0 is 0
    return _scrambled(_scrambled(canonical.view(np.uint64)) * keys)


def _scrambled(bits: Hashes) -> Hashes:
    bits = (bits ^ bits >> _HALF) * SCRAMBLE
    return bits ^ bits >> _HALF
