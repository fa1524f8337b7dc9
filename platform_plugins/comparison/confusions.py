"""A run's test confusion matrices, kept as the cells that hold any rows.

With thousands of classes nearly every cell is empty, so nothing here is classes x classes.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Self, TypeAlias

import msgspec
import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats
from platform_plugins.limits import MAX_ROWS

Integers: TypeAlias = NDArray[np.int64]
_Count: TypeAlias = Annotated[int, msgspec.Meta(ge=0, le=MAX_ROWS)]


class Tallies(NamedTuple):
    """Rows by class, along the last axis."""

    hits: Integers
    actual: Integers
    predicted: Integers

    @property
    def precision(self) -> Floats:
        """NaN for a class that was never predicted."""
        return _ratio(self.hits, self.predicted)

    @property
    def recall(self) -> Floats:
        """NaN for a class that was never tested."""
        return _ratio(self.hits, self.actual)


class ClassResults(NamedTuple):
    """Of one data set."""

    labels: list[str]
    tallies: dict[str, Tallies]  # by model

    def rows(self, model: str) -> Iterator[tuple[str, int, float | None, float | None]]:
        """Each class's label, tested rows, precision and recall. None is undefined."""
        tallies = self.tallies[model]
        precision, recall = (
            [None if math.isnan(share) else share for share in shares.tolist()]
            for shares in (tallies.precision, tallies.recall)
        )
        return zip(self.labels, tallies.actual.tolist(), precision, recall, strict=True)


@dataclass(frozen=True)
class Confusions:
    labels: list[str]  # by class code
    folds: int
    # One value for each cell.
    fold: Integers
    true: Integers
    predicted: Integers
    count: Integers

    @classmethod
    def from_matrices(cls, stored: msgspec.Raw) -> Self:
        """The platform's form. Raises ValueError unless the matrices are sound."""
        folds = msgspec.json.decode(stored, type=list[dict[str, list[_Count]]])
        labels = list(folds[0]) if folds else []
        counts = np.array([list(fold.values()) for fold in folds], np.int64)
        if counts.shape[1:] != (len(labels),) * 2 or any(list(fold) != labels for fold in folds):
            raise ValueError("the matrices are not square, or not of the same classes")
        fold, true, predicted = counts.nonzero()
        return cls(labels, len(folds), fold, true, predicted, counts[fold, true, predicted])

    @classmethod
    def from_cells(cls, stored: msgspec.Raw, labels: list[str]) -> Self:
        """The compact form. Raises ValueError unless the cells are sound."""
        folds = msgspec.json.decode(stored, type=list[list[tuple[_Count, _Count, _Count]]])
        true, predicted, count = np.array([c for cells in folds for c in cells], np.int64).T
        if max(true.max(), predicted.max()) >= len(labels):
            raise ValueError("a cell has no class")
        fold = np.repeat(np.arange(len(folds)), list(map(len, folds)))
        return cls(labels, len(folds), fold, true, predicted, count)

    def by_fold(self) -> Tallies:
        """Folds x classes."""
        shape = self.folds, len(self.labels)

        def summed(codes: Integers, counts: Integers) -> Integers:
            sums = np.bincount(self.fold * shape[1] + codes, counts, shape[0] * shape[1])
            return sums.astype(np.int64).reshape(shape)

        hits = summed(self.true, self.count * (self.true == self.predicted))
        return Tallies(hits, summed(self.true, self.count), summed(self.predicted, self.count))

    def in_all(self) -> Tallies:
        return Tallies(*(tally.sum(axis=0) for tally in self.by_fold()))

    def cells_in_all(self) -> tuple[Integers, Integers, Integers]:
        """The true classes, predicted classes and counts, summed over the folds."""
        classes = len(self.labels)
        cells, positions = np.unique(self.true * classes + self.predicted, return_inverse=True)
        return *np.divmod(cells, classes), np.bincount(positions, self.count).astype(np.int64)


def _ratio(parts: Integers, wholes: Integers) -> Floats:
    ratios: Floats = parts / np.where(wholes, wholes, np.nan)
    return ratios
