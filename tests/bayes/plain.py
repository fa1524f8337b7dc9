"""The networks' plain twin: the definitions, one row and one cell at a time."""

import math
from collections import Counter
from itertools import combinations

from platform_plugins import Smoothing


def shares(weights, *columns):
    totals = Counter()
    for weight, *cell in zip(weights, *columns, strict=True):
        totals[tuple(cell)] += weight / sum(weights)
    return totals


def information(a, b, given, weights):
    """I(a; b | given)."""
    ag, bg, g = shares(weights, a, given), shares(weights, b, given), shares(weights, given)
    return sum(
        share * math.log(share * g[z,] / (ag[x, z] * bg[y, z]))
        for (x, y, z), share in shares(weights, a, b, given).items()
    )


def by_relevance(X, y, weights):
    return sorted(range(len(X)), key=lambda f: -information(X[f], y, [0] * len(y), weights))


def tan(X, y, weights):
    """Each feature's parents, by Kruskal's method."""
    pairs = combinations(range(len(X)), 2)
    group, links = list(range(len(X))), []
    for i, j in sorted(pairs, key=lambda pair: -information(X[pair[0]], X[pair[1]], y, weights)):
        if group[i] != group[j]:
            group = [group[i] if member == group[j] else member for member in group]
            links += [(i, j), (j, i)]
    parents = {by_relevance(X, y, weights)[0]: []}
    while len(parents) < len(X):
        parents |= {j: [i] for i, j in links if i in parents and j not in parents}
    return parents


def kdb(X, y, weights, k, theta):
    parents = {}
    for feature in by_relevance(X, y, weights):
        shared = {other: information(X[feature], X[other], y, weights) for other in parents}
        strongest = sorted(shared, key=shared.get, reverse=True)[:k]
        parents[feature] = [other for other in strongest if shared[other] > theta]
    return parents


def spode(X, parent):
    return {feature: [] if feature == parent else [parent] for feature in range(len(X))}


def posterior(parents, X, y, weights, sizes, classes, smoothing, samples):
    def probability(cell, joint, states):
        added = {
            Smoothing.ORIGINAL: 1 / len(y),
            Smoothing.LAPLACE: 1,
            Smoothing.CESTNIK: 1 / states,
        }[smoothing]
        alike = sum(joint[(state, *cell[1:])] for state in range(states))
        return (joint[cell] + added) / (alike + states * added)

    prior = shares(weights, y)
    tables = {f: shares(weights, X[f], *X[above], y) for f, above in parents.items()}
    answer = []
    for sample in samples.T:
        odds = [
            probability((c,), prior, classes)
            * math.prod(
                probability((sample[f], *sample[above], c), tables[f], sizes[f])
                for f, above in parents.items()
            )
            for c in range(classes)
        ]
        answer.append([value / sum(odds) for value in odds])
    return answer
