"""The diagram's bars: groups of models that the pairs' tests do not tell apart.

The tests ignore the mean ranks, so a group need not be a stretch of the ranking. A bar therefore
marks its members, and may pass over other models.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats
from platform_plugins.comparison.analysis import Comparison

_CLEARANCE = 0.03  # between two bars in a row, as a share of the axis


class Bar(NamedTuple):
    members: list[int]  # ascending positions among the standings
    is_solid: bool  # if not, some members differ as a pair, but not after Holm's correction


def bars(comparison: Comparison) -> list[Bar]:
    """Two models share a bar exactly if their adjusted p finds no difference, and a solid one
    exactly if their own p finds none."""
    count = len(comparison.standings)

    def undecided(p_values: list[float | None]) -> NDArray[np.bool_]:
        upper = np.zeros((count, count), bool)
        upper[np.triu_indices(count, 1)] = [not comparison.is_significant(p) for p in p_values]
        return upper | upper.T

    alone = undecided([pair.p for pair in comparison.pairs])
    together = undecided([pair.adjusted_p for pair in comparison.pairs])
    solid = [Bar(members, is_solid=True) for members in _cliques(alone, alone)]
    return solid + [
        Bar(members, is_solid=False) for members in _cliques(together, together & ~alone)
    ]


def _cliques(joined: NDArray[np.bool_], wanted: NDArray[np.bool_]) -> list[list[int]]:
    """Maximal cliques of `joined` that cover the `wanted` pairs; all of them could be too many."""
    cliques, left = [], wanted.copy()
    for first, partners in enumerate(left):
        while partners.any():
            members = [first, int(np.flatnonzero(partners)[-1])]
            while len(candidates := np.flatnonzero(joined[members].all(axis=0))):
                members.append(int(candidates[left[members][:, candidates].sum(axis=0).argmax()]))
            left[np.ix_(members, members)] = False
            cliques.append(sorted(members))
    return cliques


def in_rows(bars: list[Bar], ranks: Floats) -> list[list[Bar]]:
    """Each bar in the first row where it follows the others without touching them."""
    rows: list[list[Bar]] = []
    for bar in bars:
        start = ranks[bar.members[0]] - _CLEARANCE * len(ranks)
        if row := next((row for row in rows if ranks[row[-1].members[-1]] < start), None):
            row.append(bar)
        else:
            rows.append([bar])
    return rows
