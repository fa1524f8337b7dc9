"""Choosing each feature's parents, by mutual information. The class is a parent of them all.

A structure is slots x features, padded with NO_PARENT. Among equals, the lowest feature wins.
"""

from itertools import pairwise

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.bayes.sample import Positions, Sample
from platform_plugins.bayes.tables import NO_PARENT, Tables

_DECIMALS = 11  # amounts of information that differ only by rounding are equal
_BATCH = 1 << 13  # cells of the tables that are counted together
_TINY = np.finfo(np.float64).tiny


def by_relevance(sample: Sample) -> Positions:
    """The features, in falling order of I(feature; class)."""
    features = np.arange(len(sample.codes))
    tables = Tables(sample, features[None])
    counts = tables.count(sample)
    # H(class | feature), which is least where the information is greatest.
    doubt = _entropies(tables, counts) - _entropies(tables, counts.sum(axis=1, keepdims=True))
    return doubt.round(_DECIMALS).argsort(kind="stable")


def dependence(sample: Sample) -> Floats:
    """I(i; j | class) in nats, for every two features."""
    sizes = sample.states.sizes
    limits.check_limit(len(sizes) ** 2, limits.MAX_FEATURE_PAIRS, "pairs of features")
    features = np.arange(len(sizes))
    first, second = (features[:, None] <= features).nonzero()
    families = np.array([first, np.where(first == second, NO_PARENT, second)])
    batches = (sizes[first] * sizes[second] * sample.classes).cumsum() // _BATCH
    joint = np.empty((len(sizes), len(sizes)))  # H(i, j, class)
    for start, stop in pairwise([0, *(batches[1:] > batches[:-1]).nonzero()[0] + 1, len(first)]):
        tables = Tables(sample, families[:, start:stop])
        i, j = first[start:stop], second[start:stop]
        joint[i, j] = joint[j, i] = _entropies(tables, tables.count(sample))
    alone, of_class = joint.diagonal(), _entropy_terms(sample.class_shares()).sum()
    information: Floats = alone[:, None] + alone - of_class - joint
    return information.round(_DECIMALS, out=information)


def spanning_tree(sample: Sample, root: int) -> Positions:
    """The tree of most dependence (Friedman, Geiger and Goldszmidt, 1997), by Prim's method."""
    features = len(sample.codes)
    # Ranks have no ties, so the tree is the same from any root. A link's rank is its first entry's.
    order = np.argsort(-dependence(sample), axis=None, kind="stable")
    ranks = order.argsort().reshape(features, features)
    ranks, worst = np.minimum(ranks, ranks.T), ranks.size
    parents = np.full(features, NO_PARENT)
    best = np.full(features, worst)  # of each outside feature's links into the tree
    newest = root
    for _ in range(features - 1):
        ranks[:, newest] = best[newest] = worst
        better = ranks[newest] < best
        parents[better], best[better] = newest, ranks[newest, better]
        newest = int(best.argmin())
    return parents[None]


def k_dependence(sample: Sample, k: int, theta: float) -> Positions:
    """Of the more relevant features, the k of most dependence above theta (Sahami, 1996)."""
    order, information = by_relevance(sample), dependence(sample)
    parents = np.full((min(k, len(order) - 1), len(order)), NO_PARENT)
    earlier = np.zeros(len(order), bool)
    for feature in order:
        candidates = np.flatnonzero(earlier & (information[feature] > theta))
        chosen = candidates[np.argsort(-information[feature, candidates], kind="stable")[:k]]
        parents[: len(chosen), feature] = chosen
        earlier[feature] = True
    return parents


def super_parent(sample: Sample, parent: int) -> Positions:
    """One feature is the parent of all the others."""
    parents = np.full((1, len(sample.codes)), parent)
    parents[0, parent] = NO_PARENT
    return parents


def _entropies(tables: Tables, counts: Floats) -> Floats:
    """The joint entropy of each table."""
    return np.add.reduceat(_entropy_terms(counts.ravel()), tables.starts * counts.shape[1])


def _entropy_terms(shares: Floats) -> Floats:
    terms: Floats = -shares * np.log(np.maximum(shares, _TINY))
    return terms
