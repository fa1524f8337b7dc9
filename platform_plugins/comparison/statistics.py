"""Tests for comparing classifiers.

Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets" (JMLR 7, 2006), describes
the frequentist ones for several data sets. Tables here are data sets x models.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, ndtr, stdtr

from platform_plugins.arrays import Floats

# Each fold's accuracy is a float32, so means that are really equal can differ by this much.
ROUNDING = 2e-7

_POSTERIOR_DRAWS = 50_000
_DRAWS_AT_ONCE = 1_000
_PRIOR_STRENGTH = 0.5


def without_rounding(differences: Floats) -> Floats:
    return np.where(np.abs(differences) > ROUNDING, differences, 0.0)


def ranks(values: Floats) -> Floats:
    """1 for the lowest value, and the average for those that differ only by rounding."""
    ascending = np.sort(values)
    below = ascending.searchsorted(values - ROUNDING, "left")
    return (below + ascending.searchsorted(values + ROUNDING, "right") + 1) / 2


def friedman(ranked: Floats) -> tuple[float, float]:
    """The chi-squared statistic and its p. Dividing by the ranks' own spread corrects for ties."""
    freedom = ranked.shape[1] - 1
    centred = ranked - ranked.mean()
    spread = (centred**2).sum()
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    return float(statistic), float(chdtrc(freedom, statistic))


def post_hoc(ranked: Floats, control: int) -> Floats:
    """Two-sided p-values of each other model's mean rank against the control's, unadjusted."""
    (datasets, models), means = ranked.shape, ranked.mean(axis=0)
    gaps = np.abs(np.delete(means, control) - means[control])
    p: Floats = 2 * ndtr(-gaps / math.sqrt(models * (models + 1) / (6 * datasets)))
    return p


def holm(p: Floats) -> Floats:
    """P-values adjusted for being tested together."""
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def wilcoxon(differences: Floats) -> tuple[float, float]:
    """The positive differences' rank sum less the negative ones', and its exact two-sided p.

    Zeros are dropped. SciPy is exact under ties only by enumerating up to 13 differences, at
    half a second a pair; counting the sums of each size is exact and quick for any number.
    """
    differences = differences[differences != 0]
    doubled = (2 * ranks(np.abs(differences))).astype(int)  # tied ranks can end in a half
    above, below = doubled[differences > 0].sum(), doubled[differences < 0].sum()
    chance_of_sum = np.zeros(min(above, below) + 1)
    chance_of_sum[0] = 1
    for rank in doubled:
        chance_of_sum[rank:] += chance_of_sum[:-rank]
        chance_of_sum /= 2
    return float(above - below) / 2, min(1.0, 2 * float(chance_of_sum.sum()))


def least_for_wilcoxon(level: float) -> int:
    """The fewest data sets on which even a clean sweep has a p-value below `level`."""
    return math.floor(1 - math.log2(level)) + 1


def bayesian_signed_rank(differences: Floats, rope: float) -> Floats:
    """For each column, the probabilities that it is mostly above, within and below ±rope.

    Benavoli and others, "Time for a Change" (JMLR 18, 2017): under a Dirichlet process, count
    which region holds most of the averages of two differences. The prior is one more
    difference, at zero. The draws are seeded, so the answer is repeatable.
    """
    columns = [_Averages(np.r_[0, column], rope) for column in differences.T]
    concentration = np.r_[_PRIOR_STRENGTH, np.ones(len(differences))]
    generator = np.random.default_rng(0)
    counts = np.zeros((len(columns), 3))
    scratch = np.zeros((3, len(concentration) + 1, _DRAWS_AT_ONCE))  # new pages are slow
    for _ in range(_POSTERIOR_DRAWS // _DRAWS_AT_ONCE):
        weights = generator.dirichlet(concentration, _DRAWS_AT_ONCE).T.copy()
        for count, averages in zip(counts, columns, strict=True):
            count += np.bincount(np.argmax(averages.shares(weights, scratch), axis=0), minlength=3)
    return counts / _POSTERIOR_DRAWS


class _Averages:
    """The averages of every two differences.

    In sorted order, the partners that bring a difference's average below a bound come first. So a
    running sum of the weights takes the place of a table of all the pairs.
    """

    def __init__(self, differences: Floats, rope: float) -> None:
        self._order = differences.argsort()
        ascending = differences[self._order]
        # An average on a bound counts one half: the mean of its counts just under and just over.
        sides = np.array([[-ROUNDING], [ROUNDING]])
        self._partners = [
            np.unique(ascending.searchsorted(2 * bound - ascending + sides), axis=0)
            for bound in (-rope, rope)
        ]

    def shares(self, weights: Floats, scratch: Floats) -> list[Floats]:
        """The weight above, within and below ±rope, for each column of weights."""
        ordered, gathered, running = scratch[0, 1:], scratch[1, 1:], scratch[2]
        weights.take(self._order, 0, ordered, "clip")  # the default mode would buffer the output
        for before, row, after in zip(running, ordered, running[1:], strict=False):
            np.add(before, row, out=after)  # several times faster than cumsum down the rows

        def weight_before(partners: NDArray[np.intp]) -> Any:
            return np.einsum("ij,ij->j", ordered, running.take(partners, 0, gathered, "clip"))

        below, not_above = (np.mean([*map(weight_before, sides)], 0) for sides in self._partners)
        return [1 - not_above, not_above - below, below]


def corrected_t(differences: Floats, test_to_train: float) -> float:
    """The two-sided p of the folds' mean difference on one data set.

    Bouckaert and Frank's corrected repeated cross-validation test (PAKDD 2004).
    """
    return min(
        1.0, 2 * _chance_of_mean_above(0, -np.sign(differences.mean()) * differences, test_to_train)
    )


def bayesian_correlated_t(differences: Floats, test_to_train: float, rope: float) -> Floats:
    """The probabilities that the folds' mean difference is above, within and below ±rope."""
    above, below = (
        _chance_of_mean_above(rope, d, test_to_train) for d in (differences, -differences)
    )
    return np.array([above, max(0, 1 - above - below), below])


def _chance_of_mean_above(threshold: float, differences: Floats, test_to_train: float) -> float:
    """Folds share training rows, so the mean's variance does not vanish as they multiply."""
    count, lead = len(differences), without_rounding(differences.mean() - threshold)
    deviation = math.sqrt(differences.var(ddof=1) * (1 / count + test_to_train))
    return float(stdtr(count - 1, lead / deviation) if deviation else np.heaviside(lead, 0.5))
