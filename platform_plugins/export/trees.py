"""A forest as ONNX's TreeEnsemble, and the way from its votes to labels and probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.ballot import TIE
from platform_plugins.core.blend import Blend
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest, Test, Tree
from platform_plugins.export.graph import LABEL, PROBABILITIES, Graph, as_text

_AT_MOST, _BELOW, _DIFFERS = 0, 1, 5  # TreeEnsemble's modes
_LABEL_TYPES = {"b": np.bool_, "i": np.int64, "u": np.int64, "f": np.float64}


def predict(graph: Graph, fitted: FittedModel, X: str) -> None:
    forest = fitted.forest
    codes, probabilities = (
        _look_up_leaf(graph, forest, X) if isinstance(forest, Tree) else _vote(graph, forest, X)
    )
    labels = _labels(fitted.schema.classes)
    graph.output(LABEL, graph.apply("Gather", labels, codes), labels.dtype)
    graph.output(PROBABILITIES, probabilities, np.float64, len(labels))


def _look_up_leaf(graph: Graph, tree: Tree, X: str) -> tuple[str, str]:
    """A leaf has one weight, so that is its row in a table of probabilities."""
    leaves = np.flatnonzero(tree.nodes["test"] == Test.LEAF).astype(np.int32)
    found = _ensemble(graph, tree, X, np.zeros_like(leaves), np.arange(len(leaves), dtype=float), 1)
    rows = graph.cast(graph.apply("Squeeze", found, [1]), np.int64)
    labels, shares = tree.nodes["label"][leaves], tree.leaf_probabilities(leaves)
    return graph.apply("Gather", labels, rows), graph.apply("Gather", shares, rows)


def _vote(graph: Graph, forest: Forest, X: str) -> tuple[str, str]:
    leaf = forest.nodes["test"] == Test.LEAF
    amounts = np.repeat(forest.alphas, forest.trees["nodes"])[leaf] * forest.nodes["value"][leaf]
    votes = _ensemble(graph, forest, X, forest.nodes["label"][leaf], amounts, len(forest.trained))
    head_start, total = forest.head_start, forest.total
    if total == 0:
        head_start, total = forest.trained.astype(np.float64), float(forest.trained.sum())
    if head_start is not None:
        votes = graph.apply("Add", votes, head_start)
    shares = _level_ties(graph, graph.apply("Div", votes, total))
    codes = graph.apply("ArgMax", shares, axis=1, keepdims=0)
    if not isinstance(forest, Blend):
        return codes, shares
    logits = graph.apply("Mul", shares, np.full(len(forest.trained), total / forest.temperature))
    logits = graph.apply("Add", logits, np.where(forest.trained, 0, -np.inf))
    return codes, graph.apply("Softmax", logits, axis=1)


def _level_ties(graph: Graph, shares: str) -> str:
    """The core's rule, so that the order in which a runtime adds the votes decides no label."""
    cutoff = graph.apply("Sub", graph.apply("ReduceMax", shares, [1]), TIE)
    is_tied = graph.apply("GreaterOrEqual", shares, cutoff)
    tied = graph.cast(is_tied, np.float64)
    tied_sum = graph.apply("ReduceSum", graph.apply("Mul", shares, tied), [1])
    mean = graph.apply("Div", tied_sum, graph.apply("ReduceSum", tied, [1]))
    return graph.apply("Where", is_tied, mean, shares)


def _ensemble(
    graph: Graph, forest: Forest, X: str, targets: Numbers, amounts: Floats, width: int
) -> str:
    """Samples x `width` sums. In the order of the nodes, each leaf adds an amount to a target."""
    nodes, roots = forest.nodes, forest.node_starts[:-1]
    leaf = nodes["test"] == Test.LEAF
    # A root must be a test, so a tree without any gets one, between its leaf and a copy of that.
    tests, bare = np.union1d(np.flatnonzero(~leaf), roots), roots[leaf[roots]]
    left = np.repeat(roots, forest.trees["nodes"])[tests] + nodes["first"][tests]
    copies = len(nodes) + bare.searchsorted(tests)
    left, right = np.where(leaf[tests], [tests, copies], [left, left + 1])
    # Tests and leaves are numbered apart, and ONNX Runtime 1.22 takes a root whose children have
    # one number for a leaf. Spare leaves in front put a root's leaf past its other child.
    spare = len(bare) + 2
    order = np.concatenate([np.zeros(spare, int), range(len(targets)), np.cumsum(leaf)[bare] - 1])
    leaf = np.append(leaf, leaf[bare])
    number = np.where(leaf, spare + np.cumsum(leaf) - 1, tests.searchsorted(np.arange(len(leaf))))
    test, value = nodes["test"][tests], nodes["value"][tests]
    only_missing = np.isnan(value)
    # Equality is asked the other way round. ONNX Runtime 1.32 joins chains of "equals" into one
    # test, even where their leaves give one weight to different classes.
    category = (test == Test.EQUALS) & ~only_missing
    yes, no = np.where(category, [right, left], [left, right])
    modes = np.select([only_missing, category], [_BELOW, _DIFFERS], _AT_MOST)
    lists = {
        "tree_roots": tests.searchsorted(roots),
        "nodes_featureids": np.maximum(nodes["feature"][tests], 0),
        "nodes_missing_value_tracks_true": test != Test.AT_MOST,
        "nodes_truenodeids": number[yes],
        "nodes_trueleafs": leaf[yes],
        "nodes_falsenodeids": number[no],
        "nodes_falseleafs": leaf[no],
        "leaf_targetids": targets[order],
    }
    return graph.apply(
        "TreeEnsemble",
        X,
        n_targets=width,
        nodes_modes=modes.astype(np.uint8),
        nodes_splits=np.where(only_missing, -np.inf, value),
        leaf_weights=amounts[order],
        **{name: numbers.astype(np.int64).tolist() for name, numbers in lists.items()},
    )


def _labels(classes: NDArray[Any]) -> NDArray[Any]:
    kind = _LABEL_TYPES.get(classes.dtype.kind)
    if kind and np.array_equal(classes.astype(kind), classes):
        return classes.astype(kind)
    return np.array(list(map(as_text, classes)), object)
