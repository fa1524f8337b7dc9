"""The platform's source of random order."""

import numpy as np
from numpy.typing import NDArray

from platform_plugins.core.native import lib, pointer


class Shuffler:
    """`std::shuffle` over one `std::mt19937`, as libstdc++ does it."""

    def __init__(self, seed: int) -> None:
        self._twister = np.empty(lib.PP_TWISTER_SIZE, np.uint32)
        lib.pp_seed_twister(pointer(self._twister), seed % 2**32)

    def permutation(self, count: int) -> NDArray[np.int32]:
        """0..count-1, shuffled."""
        items = np.arange(count, dtype=np.int32)
        lib.pp_shuffle(pointer(self._twister), pointer(items), count)
        return items
