"""Counting votes in Python, member by member, with the core's rule for ties."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core.native import lib

TIE: float = lib.pp_tie


def share_out(votes: Floats, total: float, trained: NDArray[np.bool_]) -> Floats:
    """Samples x classes shares of `total`. Those that tie for the largest get their mean."""
    if total <= 0:
        return np.tile(trained / trained.sum(), (len(votes), 1))
    shares = np.divide(votes, total, order="C")
    tied = shares >= shares.max(axis=1, keepdims=True) - TIE
    mean = shares.sum(axis=1, where=tied, keepdims=True) / tied.sum(axis=1, keepdims=True)
    return np.where(tied, mean, shares)


class Ballot:
    """Votes only grow, so each row's two leading totals are kept in O(rows) a member."""

    def __init__(
        self, rows: int, trained: NDArray[np.bool_], head_start: Floats | None = None
    ) -> None:
        self._trained, self._positions = trained, np.arange(rows)
        self.votes = np.zeros((len(trained), rows))  # untouched classes cost no memory
        self._leader = np.full(rows, trained.argmax(), np.int32)
        self._top, self._second = np.zeros((2, rows))
        self._total = 0.0
        if head_start is not None:
            for label, votes in enumerate(head_start.tolist()):
                self.add(np.full(rows, label, np.int32), votes)
            self._total = float(head_start.max())

    def add(self, predicted: Labels, alpha: float, strengths: Floats | float = 1.0) -> None:
        cells, votes = self._cells(predicted), self.votes.reshape(-1)
        raised = votes.take(cells)
        raised += alpha * strengths
        votes[cells] = raised
        # Products with 0 and 1 are several times faster than masks that follow no pattern.
        challenge = np.minimum(raised, self._top)
        challenge *= predicted != self._leader
        np.maximum(self._second, challenge, out=self._second)
        self._leader += (raised > self._top) * (predicted - self._leader)
        np.maximum(self._top, raised, out=self._top)
        self._total += alpha

    def stages(self, members: Iterable[tuple[Labels, float, Floats | float]]) -> Iterator[Self]:
        """Itself, after each member's vote."""
        for vote in members:
            self.add(*vote)
            yield self

    def shares(self, rows: Numbers | slice = slice(None)) -> Floats:
        return share_out(self.votes[:, rows].T, self._total, self._trained)

    def winners(self) -> Labels:
        """The first maximum of `shares`."""
        winners = self._leader.copy()
        close = np.flatnonzero(self._top - self._second < 2 * TIE * self._total)
        if len(close):
            winners[close] = self.shares(close).argmax(axis=1)
        return winners

    def margins(self, y: Labels) -> Floats:
        """The votes for each row's class in `y`, minus those for its best rival."""
        margins: Floats = self.votes.reshape(-1).take(self._cells(y))
        margins -= self._top
        margins += (self._top - self._second) * (self._leader == y)
        return margins

    def _cells(self, labels: Labels) -> NDArray[np.intp]:
        cells: NDArray[np.intp] = np.multiply(labels, len(labels), dtype=np.intp)
        cells += self._positions
        return cells
