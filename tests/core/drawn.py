"""Forests drawn at random, in shapes that training seldom gives, and a plain way down them."""

import numpy as np

from platform_plugins.core.forest import Forest, Stop
from platform_plugins.core.forest import Test as Kind
from platform_plugins.core.native import NODE, SHARE, TREE


def drawn_tree(rng, values, categorical, classes, tests, strengths, chain):
    """Splits a random leaf `tests` times, or for a `chain` one of the two newest."""
    nodes = np.zeros(2 * tests + 1, NODE)
    nodes["feature"], nodes["rows"], leaves = -1, 1, [0]
    for left in range(1, len(nodes), 2):
        place = rng.integers(max(len(leaves) - 2, 0) if chain else 0, len(leaves))
        node, feature = nodes[leaves.pop(place)], rng.integers(len(values))
        numeric = (Kind.AT_MOST, Kind.AT_MOST_OR_MISSING)[rng.integers(2)]
        node["test"] = Kind.EQUALS if categorical[feature] else numeric
        node["feature"], node["first"], node["label"] = feature, left, -1
        node["value"] = values[feature][rng.integers(len(values[feature]))]
        share = rng.uniform(0.02, 0.98)
        nodes["rows"][left : left + 2] = node["rows"] * share, node["rows"] * (1 - share)
        nodes["depth"][left : left + 2] = node["depth"] + 1
        leaves += [left, left + 1]
    nodes["weight"] = nodes["rows"]
    nodes["label"][leaves] = rng.integers(classes, size=len(leaves))
    nodes["value"][leaves] = rng.exponential(size=len(leaves)) if strengths else 1
    nodes["first"][leaves], nodes["shares"][leaves] = range(len(leaves)), 1
    shares = np.array([(1, label) for label in nodes["label"][leaves]], SHARE)
    return np.array([(rng.uniform(0.1, 2), 0.1, len(nodes), len(leaves))], TREE), nodes, shares


def drawn_forest(seed, values, categorical, classes, sizes, *, strengths=False, chain=False):
    """`values` are those that each feature is tested against; `sizes` count each tree's tests."""
    rng = np.random.default_rng(seed)
    trees = [drawn_tree(rng, values, categorical, classes, n, strengths, chain) for n in sizes]
    arrays = map(np.concatenate, zip(*trees, strict=True))
    return Forest(*arrays, len(values), np.ones(classes, bool), Stop.ALL_ROUNDS)


def goes_left(node, x):
    if node["test"] == Kind.EQUALS:
        return (x == node["value"]) | (np.isnan(x) & np.isnan(node["value"]))
    return (x <= node["value"]) | (np.isnan(x) & (node["test"] == Kind.AT_MOST_OR_MISSING))


def plain_leaves(forest, X):
    """Trees x samples positions in the forest's nodes."""
    places = np.repeat(forest.node_starts[:-1, None], X.shape[1], axis=1)
    for at, start, end in zip(places, forest.node_starts, forest.node_starts[1:], strict=False):
        for position, node in enumerate(forest.nodes[start:end], start):
            if node["test"] != Kind.LEAF:
                here = at == position
                at[here] = start + node["first"] + ~goes_left(node, X[node["feature"], here])
    return places


def plain_votes(forest, X):
    votes = np.zeros((X.shape[1], len(forest.trained)))
    for alpha, leaves in zip(forest.alphas, forest.nodes[plain_leaves(forest, X)], strict=True):
        votes[np.arange(len(votes)), leaves["label"]] += alpha * leaves["value"]
    return votes
