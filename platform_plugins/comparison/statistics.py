"""Tests for comparing classifiers over several data sets.

Demšar, "Statistical Comparisons of Classifiers over Multiple Data Sets" (JMLR 7, 2006), describes
the frequentist ones. Tables here are data sets x models.
"""

import math

import numpy as np
from scipy.special import chdtrc, ndtr

from platform_plugins.arrays import Floats

# Each fold's accuracy is a float32, so means that are really equal can differ by this much.
ROUNDING = 2e-7

_POSTERIOR_DRAWS = 50_000
_DRAWS_AT_ONCE = 2_000
_PRIOR_STRENGTH = 0.5


def without_rounding(differences: Floats) -> Floats:
    return np.where(np.abs(differences) > ROUNDING, differences, 0.0)


def ranks(values: Floats, tolerance: float = ROUNDING) -> Floats:
    """Ranks along the last axis: 1 for the lowest value, and the average for tied ones."""
    leads = values[..., :, None] - values[..., None, :]
    ranked: Floats = ((leads > tolerance).sum(axis=-1) + (leads >= -tolerance).sum(axis=-1) + 1) / 2
    return ranked


def friedman(ranked: Floats) -> tuple[float, float]:
    """The chi-squared statistic and its p. Dividing by the ranks' own spread corrects for ties."""
    freedom = ranked.shape[1] - 1
    centred = ranked - ranked.mean()
    spread = (centred**2).sum()
    statistic = freedom * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    return float(statistic), float(chdtrc(freedom, statistic))


def post_hoc(ranked: Floats, control: int) -> Floats:
    """Two-sided p-values of each other model's mean rank against the control's, unadjusted."""
    means = ranked.mean(axis=0)
    gaps = np.abs(np.delete(means, control) - means[control])
    p: Floats = 2 * ndtr(-gaps / _rank_gap_deviation(*ranked.shape))
    return p


def critical_difference(datasets: int, models: int, level: float) -> float:
    """The gap in mean rank beyond which Nemenyi's test tells any two models apart."""
    from scipy.stats import studentized_range  # slow to import, and only diagrams need it

    quantile = studentized_range.isf(level, models, math.inf) / math.sqrt(2)
    return float(quantile * _rank_gap_deviation(datasets, models))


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
    observed = np.vstack([np.zeros(differences.shape[1]), differences]).T
    sums = observed[:, :, None] + observed[:, None, :]
    above, below = (np.heaviside(without_rounding(s - 2 * rope), 0.5) for s in (sums, -sums))
    concentration = np.r_[_PRIOR_STRENGTH, np.ones(len(differences))]
    generator = np.random.default_rng(0)
    counts = np.zeros((len(observed), 3))
    for _ in range(_POSTERIOR_DRAWS // _DRAWS_AT_ONCE):
        weights = generator.dirichlet(concentration, _DRAWS_AT_ONCE)
        for column, regions in enumerate(zip(above, below, strict=True)):
            high, low = (np.einsum("ij,ij->i", weights @ region, weights) for region in regions)
            counts[column] += np.bincount(np.argmax([high, 1 - high - low, low], 0), minlength=3)
    return counts / _POSTERIOR_DRAWS


def _rank_gap_deviation(datasets: int, models: int) -> float:
    return math.sqrt(models * (models + 1) / (6 * datasets))
