"""Finding the rows that have the same features."""

import numpy as np

from platform_plugins.arrays import Labels, Numbers

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses no bit
_HALF = np.uint64(32)


def copy_groups(X: Numbers) -> Labels:
    """For each sample of a features x samples array, a number from 0 up that its copies share.

    Rows are told apart by a 64-bit hash, as sorting them whole would take longer than a fit.
    """
    hashes = np.zeros(X.shape[1], np.uint64)
    for values in X:
        canonical = np.where(np.isnan(values), np.nan, values.astype(np.float64) + 0.0)  # -0 is 0
        hashes ^= canonical.view(np.uint64)
        hashes ^= hashes >> _HALF
        hashes *= _SCRAMBLE
        hashes ^= hashes >> _HALF
    return np.unique(hashes, return_inverse=True)[1].astype(np.int32)
