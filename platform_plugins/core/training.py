"""Training, for both faces: encode the rows once, then boost on them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers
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
from platform_plugins.core.settings import Settings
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
    groups: Labels | None = None  # rows of one code belong in one fold


class Encoded:
    """A problem in the core's form. Any number of boosters may share it."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        features = len(problem.categorical)
        self.problem = problem
        self.threads = thread_count(settings.n_jobs, problem.X.size)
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
            min(settings.max_bins or 0, MAX_ROWS),
            min(settings.max_depth or MAX_ROWS, MAX_ROWS),
            control.struct,
            spans,
            dataset,
        )
        control.check(status)
        self.struct = owned(dataset[0], lib.pp_dataset_free)
        # For each feature, an n such that its values are among 0..n-1, or else infinity.
        self.spans: list[float] = list(spans)
        self.gaps = np.empty(features, np.bool_)
        lib.pp_find_gaps(self.struct, pointer(self.gaps))


class Booster:
    """A run of SAMME that can be continued. `included` picks the rows to train on."""

    def __init__(
        self, data: Encoded, settings: Settings, included: NDArray[np.bool_] | None = None
    ) -> None:
        problem = data.problem
        if included is not None:
            weighted = included if problem.weights is None else included & (problem.weights > 0)
            if included.shape != problem.y.shape or not weighted.any():
                raise ValueError("included must flag each row, and at least one that has weight")
        self._data, self._control = data, Control(data.threads)
        booster = new("pp_booster **")
        check(
            lib.pp_booster_create(
                data.struct,
                pointer(included),
                _for_the_core(settings),
                self._control.struct,
                booster,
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
        return Forest(trees, nodes, shares, len(self._data.gaps), trained, Stop(stop[0]))


def train_adaboost(data: Encoded, settings: Settings) -> Forest:
    return Booster(data, settings).boost(settings.n_estimators, last=True)


def train_tree(data: Encoded, settings: Settings) -> Tree:
    return Tree(**Booster(data, settings).boost(1, last=True).common_fields())


def _for_the_core(settings: Settings) -> Any:
    limits = settings.max_depth or MAX_ROWS, settings.min_samples_split, settings.min_samples_leaf
    sizes = [min(limit, MAX_ROWS + 1) for limit in limits]
    return new("pp_settings *", (*sizes, settings.learning_rate, settings.min_weight_fraction_leaf))
