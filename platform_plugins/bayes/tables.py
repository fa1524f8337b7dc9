"""Count tables: the one thing that structure, parameters and predictions are all made from."""

from collections.abc import Iterator

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.bayes.sample import UNKNOWN, Codes, Positions, Sample

NO_PARENT = -1

_BLOCK = 1 << 16  # lookups made at once, so that their temporaries stay in the cache


def check_cells(cells: float) -> None:
    limits.check_limit(int(min(cells, 1e30)), limits.MAX_TABLE_CELLS, "cells of probability tables")


class Tables:
    """The layout of one table for each family, end to end in a cells x classes array.

    `families` has a column for each table: a feature, then its parents, padded with NO_PARENT. A
    table has a cell for each combination of their states, the feature's own varying fastest.
    """

    def __init__(self, sample: Sample, families: Positions) -> None:
        self.families, self._members = families, families != NO_PARENT
        shapes = np.where(self._members, sample.states.sizes[families], 1.0)
        with np.errstate(over="ignore"):  # floats, which stop at infinity where integers wrap
            spans = shapes.cumprod(axis=0)
            check_cells(spans[-1].sum() * sample.classes)
        self.lengths = spans[-1].astype(np.intp)
        ends = self.lengths.cumsum()
        self.starts, self.size = ends - self.lengths, int(ends[-1])
        self._strides = (spans[:-1] * self._members[1:]).astype(np.intp)

    def count(self, sample: Sample) -> Floats:
        """The weight of the rows of each cell and class."""
        counts = np.zeros(self.size * sample.classes)
        for rows in self._blocks(len(sample.y), max(_BLOCK, len(counts))):
            cells = self._cells(sample.codes[:, rows])
            cells *= sample.classes
            cells += sample.y[rows]
            weights = sample.weights[None, rows].repeat(len(cells), axis=0).ravel()
            counts += np.bincount(cells.ravel(), weights, len(counts))
        return counts.reshape(self.size, sample.classes)

    def total(self, values: Floats, codes: Codes) -> Floats:
        """For each sample, the sum of its cells' values. A table without its cell adds nothing."""
        totals = np.empty((codes.shape[1], values.shape[1]))
        for rows in self._blocks(len(totals), _BLOCK // values.shape[1]):
            block = codes[:, rows]
            found = values.take(self._cells(block), axis=0, mode="clip")
            if block.min() == UNKNOWN:
                unknown = (block[self.families] == UNKNOWN) & self._members[..., None]
                found[unknown.any(axis=0)] = 0
            found.sum(axis=0, out=totals[rows])
        return totals

    def _cells(self, codes: Codes) -> Positions:
        """Tables x samples: where each sample falls in each table."""
        cells: Positions = self.starts[:, None] + codes[self.families[0]]
        for parents, strides in zip(self.families[1:], self._strides, strict=True):
            cells += strides[:, None] * codes[parents]
        return cells

    def _blocks(self, rows: int, lookups: int) -> Iterator[slice]:
        step = max(lookups // len(self.starts), 1)
        return (slice(start, start + step) for start in range(0, rows, step))
