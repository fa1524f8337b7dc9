"""Training, for both faces: encode the rows once, then boost on them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers
from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.forest import Forest, Stop, Tree
from platform_plugins.core.native import (
    NODE,
    SHARE,
    TREE,
    Control,
    Matrix,
    check,
    lib,
    new,
    owned,
    pointer,
    records,
)
from platform_plugins.core.threads import thread_count
from platform_plugins.limits import MAX_ROWS


@dataclass
class Problem:
    """Training rows. A face has checked their shapes, and that `limits` allows them."""

    X: Numbers  # features x samples, at least one of each
    categorical: list[bool]  # for each feature
    y: Labels  # from `as_labels`
    class_count: int
    weights: Floats | None = None  # from `as_weights`
    # Given, for each feature, an n such that its values are among 0..n-1, or else infinity.
    check_spans: Callable[[list[float]], None] | None = None
    min_weight_fraction_leaf: float = 0.0  # the least share of the weight that a leaf may hold


class Encoded:
    """A problem in the core's form. Any number of boosters may share it."""

    def __init__(self, problem: Problem, max_bins: int | None, n_jobs: int | None) -> None:
        features = len(problem.X)
        self.problem = problem
        self.threads = thread_count(checked.n_jobs(n_jobs), problem.X.size)
        self._matrix = Matrix(problem.X)
        control, spans, dataset = (
            Control(self.threads),
            new("double[]", features),
            new("pp_dataset **"),
        )
        status = lib.pp_encode(
            self._matrix.struct,
            bytes(problem.categorical),
            pointer(problem.y),
            problem.class_count,
            pointer(problem.weights),
            min(checked.max_bins(max_bins) or 0, MAX_ROWS),
            control.struct,
            spans,
            dataset,
        )
        control.check(status)
        self.struct = owned(dataset[0], lib.pp_dataset_free)
        if problem.check_spans:
            problem.check_spans(list(spans))


class Booster:
    """A run of SAMME that can be continued. `included` picks the rows to train on."""

    def __init__(
        self,
        data: Encoded,
        max_depth: int,
        *,
        learning_rate: float = 1.0,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        included: NDArray[np.bool_] | None = None,
    ) -> None:
        problem = data.problem
        if included is not None:
            weighted = included if problem.weights is None else included & (problem.weights > 0)
            if included.shape != problem.y.shape or not weighted.any():
                raise ValueError("included must flag each row, and at least one that has weight")
        self._data, self._control = data, Control(data.threads)
        sizes = (
            min(size, MAX_ROWS + 1) for size in (max_depth, min_samples_split, min_samples_leaf)
        )
        settings = new("pp_settings *", (*sizes, learning_rate, problem.min_weight_fraction_leaf))
        booster = new("pp_booster **")
        check(
            lib.pp_booster_create(
                data.struct, pointer(included), settings, self._control.struct, booster
            )
        )
        self._struct = owned(booster[0], lib.pp_booster_free)

    def boost(self, rounds: int, *, last: bool = False) -> Forest:
        """The forest at `rounds` trees or an early stop. Saying it is the `last` spares a copy."""
        grown, stop = new("pp_forest *"), new("pp_stop *")
        struct = self._struct
        del self._struct  # a booster that fails cannot go on
        self._control.check(lib.pp_boost(struct, rounds, grown, stop))
        if last:
            lib.pp_booster_give_up_forest(struct)
        else:
            self._struct = struct
        trees = records(grown.trees, grown.tree_count, TREE, take=last)
        nodes = records(grown.nodes, grown.node_count, NODE, take=last)
        shares = records(grown.shares, grown.share_count, SHARE, take=last)
        trained = np.zeros(self._data.problem.class_count, np.bool_)
        trained[shares["label"][: grown.trees[0].shares]] = True  # every class is in some leaf
        return Forest(trees, nodes, shares, len(self._data.problem.X), trained, Stop(stop[0]))


def train_adaboost(
    problem: Problem,
    *,
    n_estimators: int,
    base_max_depth: int,
    learning_rate: float,
    max_bins: int | None,
    n_jobs: int | None,
) -> Forest:
    rounds, rate = checked.n_estimators(n_estimators), checked.learning_rate(learning_rate)
    depth = checked.whole_number("base_max_depth", base_max_depth)
    return Booster(Encoded(problem, max_bins, n_jobs), depth, learning_rate=rate).boost(
        rounds, last=True
    )


def train_tree(
    problem: Problem,
    *,
    max_depth: int,
    min_samples_split: int,
    min_samples_leaf: int,
    max_bins: int | None,
    n_jobs: int | None,
    pseudo_count: float = 0.0,
) -> Tree:
    """`pseudo_count` is added to every class in a leaf, in units of one average row."""
    depth = checked.whole_number("max_depth", max_depth)
    split = checked.whole_number("min_samples_split", min_samples_split)
    leaf = checked.whole_number("min_samples_leaf", min_samples_leaf)
    data = Encoded(problem, max_bins, n_jobs)
    grown = Booster(data, depth, min_samples_split=split, min_samples_leaf=leaf).boost(1, last=True)
    rows = len(problem.y) if problem.weights is None else int(np.count_nonzero(problem.weights))
    return Tree(**grown.common_fields(), pseudo_weight=pseudo_count / rows)
