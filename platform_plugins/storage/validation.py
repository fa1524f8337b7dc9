"""Everything that the core, and the code that draws trees, take for granted about a forest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins import limits
from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Forest, Test, Tree
from platform_plugins.errors import InputError
from platform_plugins.schema.schema import Schema

_SLACK = 1e-6  # for rounding in sums of shares
_MOST_STEPS = 2**31 - 2  # the core numbers nodes and trees together, in 32 bits


def require(condition: Any, rule: str) -> None:
    if not (condition is True or np.asarray(condition).all()):
        raise InputError(f"it breaks the rule that {rule}")


def check_forest(forest: Forest, schema: Schema) -> None:
    """Each step indexes only with what the steps before it have checked."""
    require(len(forest.trained) == len(schema.classes), "`trained` has one flag a class")
    _check_trees(forest)
    _check_statistics(forest, schema)
    # Contiguous copies make the many passes below several times faster.
    nodes = {key: forest.nodes[key].copy() for key in forest.nodes.dtype.names or ()}
    require(_within(nodes["test"], min(Test), max(Test)), "every node's test is a known one")
    require(_within(nodes["weight"], 0, 1 + _SLACK), "a node's weight is a share")
    rows = nodes["rows"]
    require(np.isnan(rows).all() or _within(rows, 1e-300, 1), "a node's rows are a share")
    require(_within(nodes["gain"], -_SLACK, 1 + _SLACK), "a gain lies between 0 and 1")
    tree_of = np.repeat(np.arange(len(forest.trees), dtype=np.int32), forest.trees["nodes"])
    is_leaf = nodes["test"] == Test.LEAF
    tests, leaves = np.flatnonzero(~is_leaf), np.flatnonzero(is_leaf)
    _check_links(forest, nodes, tests, tree_of[tests])
    _check_tests(nodes, tests, schema, len(forest.statistics))
    _check_leaves(forest, nodes, leaves, tree_of[leaves])
    if isinstance(forest, Blend):
        require(len(forest.bias) == len(forest.trained), "there is one bias a class")
    with np.errstate(all="ignore"):
        shares = forest.probabilities(np.zeros((forest.feature_count, 1), np.uint8))
    require(np.isclose(shares.sum(), 1), "probabilities sum to 1")


def _within(values: NDArray[Any], least: float, most: float) -> bool:
    """False if any is NaN."""
    return not len(values) or bool(
        least <= values[values.argmin()] and values[values.argmax()] <= most
    )


def _check_trees(forest: Forest) -> None:
    trees = forest.trees
    most = 1 if isinstance(forest, Tree) else limits.MAX_ROUNDS
    require(1 <= len(trees) <= most, f"this model has from 1 to {most:,} trees")
    require(len(forest.nodes) + len(trees) <= _MOST_STEPS, "nodes are numbered in 32 bits")
    for key, total in ("nodes", len(forest.nodes)), ("shares", len(forest.shares)):
        counts = trees[key]
        require(_within(counts, 1, total) and counts.sum() == total, f"the trees' {key} add up")
    require(trees["nodes"] % 2 == 1, "a tree has an odd number of nodes")
    require(_within(forest.alphas, 0, 1e300), "votes are finite and not negative")
    require(_within(forest.errors, 0, 1 + _SLACK), "an error lies between 0 and 1")


def _check_statistics(forest: Forest, schema: Schema) -> None:
    for each in forest.statistics:
        require(schema.categorical[each.feature], "a statistic is of a categorical feature")
        require(np.isfinite([each.unseen, each.values.sum()]), "a statistic is finite")
        ordered = np.array_equal(each.categories, np.unique(each.categories), equal_nan=True)
        require(ordered and len(each.values), "a statistic's categories ascend")


def _check_links(
    forest: Forest, nodes: dict[str, NDArray[Any]], tests: NDArray[np.intp], tree: NDArray[Any]
) -> None:
    starts, first, depth = forest.node_starts, nodes["first"][tests], nodes["depth"]
    left = starts[tree] + first
    require(
        (first & 1 == 1) & (left > tests) & (left + 1 < starts[tree + 1]),
        "children come after their parent, in its tree, and the left one at an odd position",
    )
    reached = np.zeros(len(depth), np.bool_)
    reached[starts[:-1]] = reached[left] = reached[left + 1] = True
    require(
        reached.all() and 2 * len(tests) + len(forest.trees) == len(depth),
        "every node but a root has exactly one parent",
    )
    below = depth[tests] + 1
    require(depth[starts[:-1]] == 0, "a root has depth 0")
    require((depth[left] == below) & (depth[left + 1] == below), "a child is one level deeper")


def _check_tests(
    nodes: dict[str, NDArray[Any]], tests: NDArray[np.intp], schema: Schema, derived: int
) -> None:
    categorical, known = schema.categorical + [False] * derived, schema.vocabularies
    feature, value = nodes["feature"][tests], nodes["value"][tests]
    require(nodes["label"][tests] == -1, "a test has no label")
    require(_within(feature, 0, len(categorical) - 1), "a test reads one of the features")
    equals = nodes["test"][tests] == Test.EQUALS
    require(equals == np.array(categorical)[feature], "a test suits its feature's kind")
    missing = np.isnan(value)
    require(equals | ~missing, "a threshold is a number")
    counts = np.full(len(categorical), -1)
    counts[list(known)] = [len(vocabulary.values) for vocabulary in known.values()]
    named = (counts[feature] >= 0) & ~missing
    codes = value[named]
    require(
        (codes >= 0) & (codes < counts[feature[named]]) & (codes == np.floor(codes)),
        "a test names one of its feature's categories",
    )


def _check_leaves(
    forest: Forest, nodes: dict[str, NDArray[Any]], leaves: NDArray[np.intp], tree: NDArray[Any]
) -> None:
    require(nodes["feature"][leaves] == -1, "a leaf reads no feature")
    require(nodes["gain"][leaves] == 0, "a leaf has no gain")
    least, most = (0, 1e150) if isinstance(forest, Blend) else (1, 1)
    require(_within(nodes["value"][leaves], least, most), "only a blend's leaves vary in strength")
    predicted, held = nodes["label"][leaves], forest.shares["label"].copy()
    for labels in predicted, held:
        require(
            _within(labels, 0, len(forest.trained) - 1) and forest.trained[labels].all(),
            "a leaf holds only classes that were trained",
        )
    sizes, shares = forest.trees["shares"], forest.shares["share"].copy()
    first, count = nodes["first"][leaves].astype(np.int64), nodes["shares"][leaves]
    require(
        count.sum(dtype=np.int64) == len(shares)
        and ((first >= 0) & (count >= 1) & (first + count <= sizes[tree])).all(),
        "a leaf's shares lie among its tree's",
    )
    require(_within(shares, 0, 1 + _SLACK), "a share lies between 0 and 1")
    starts = np.cumsum(count) - count
    first += (np.cumsum(sizes) - sizes)[tree]
    by_leaf = np.repeat(first - starts, count) + np.arange(len(shares))
    shares, held = shares[by_leaf], held[by_leaf]
    totals = np.add.reduceat(shares, starts)
    require(_within(totals, 1 - _SLACK, 1 + _SLACK), "a leaf's shares sum to 1")
    winning = np.add.reduceat(shares * (held == np.repeat(predicted, count)), starts)
    if not isinstance(forest, Blend):
        require(np.repeat(winning + _SLACK, count) >= shares, "a leaf predicts its largest share")
