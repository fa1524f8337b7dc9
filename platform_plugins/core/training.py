"""Training, for both faces: encode the rows once, then boost on them."""

import math
from collections.abc import Callable, Sequence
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
    # The rest is for self-tuning.
    groups: Labels | None = None  # rows of one code belong in one fold
    times: Floats | None = None  # rows that are close in these do, too
    folds: int | Sequence[tuple[Any, Any]] | None = None  # how many; or (train, test) positions
    report: Callable[[int, float], None] = lambda *_: None  # the rounds and least loss so far


class Encoded:
    """A problem in the core's form. Any number of boosters may share it."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        features = len(problem.categorical)
        self.problem = problem
        self.threads = thread_count(settings.n_jobs, problem.X.size)
        self._matrix = Matrix(problem.X)
        control = Control(self.threads)
        spans, dataset = new("double[]", features), new("pp_dataset **")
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
    """A run of SAMME, or for the `logistic` loss, that can go on. It trains on `included` rows."""

    def __init__(
        self,
        data: Encoded,
        settings: Settings,
        included: NDArray[np.bool_] | None = None,
        logistic: bool = False,
        control: Control | None = None,
    ) -> None:
        problem = data.problem
        if included is not None:
            weighted = included if problem.weights is None else included & (problem.weights > 0)
            if included.shape != problem.y.shape or not weighted.any():
                raise ValueError("included must flag each row, and at least one that has weight")
        self._data, self._control = data, control or Control(data.threads)
        self._trained = np.zeros(problem.class_count, np.bool_)
        self._handed_out = 0, 0, 0
        booster = new("pp_booster **")
        check(
            lib.pp_booster_create(
                data.struct,
                pointer(included),
                _for_the_core(settings, len(data.gaps), logistic),
                self._control.struct,
                booster,
            )
        )
        self._struct = owned(booster[0], lib.pp_booster_free)

    def boost(self, rounds: int, *, last: bool = False) -> Forest:
        """The trees that it adds on the way to `rounds`. Saying it is the `last` spares a copy."""
        grown, stop = new("pp_forest *"), new("pp_stop *")
        struct = self._struct
        del self._struct  # a booster that fails cannot go on
        self._control.check(lib.pp_boost(struct, rounds, grown, stop))
        if last:
            lib.pp_booster_give_up_forest(struct)
        else:
            self._struct = struct
        starts, ends = self._handed_out, (grown.tree_count, grown.node_count, grown.share_count)
        self._handed_out = ends
        trees = records(grown.trees, starts[0], ends[0], TREE, take=last)
        nodes = records(grown.nodes, starts[1], ends[1], NODE, take=last)
        shares = records(grown.shares, starts[2], ends[2], SHARE, take=last)
        if not starts[0]:  # every class is in some leaf
            self._trained[shares["label"][: grown.trees[0].shares]] = True
        return Forest(trees, nodes, shares, len(self._data.gaps), self._trained, Stop(stop[0]))


def train_adaboost(data: Encoded, settings: Settings) -> Forest:
    return Booster(data, settings).boost(settings.n_estimators, last=True)


def train_tree(data: Encoded, settings: Settings) -> Tree:
    return Tree(**Booster(data, settings).boost(1, last=True).common_fields())


def features_tried(max_features: int | float | str | None, features: int) -> int:
    """As scikit-learn's trees count them."""
    if isinstance(max_features, str):
        return max(int(math.sqrt(features) if max_features == "sqrt" else math.log2(features)), 1)
    if isinstance(max_features, float):
        return max(int(max_features * features), 1)
    return min(max_features or features, features)


def _for_the_core(settings: Settings, features: int, logistic: bool) -> Any:
    fields = {
        "max_depth": min(settings.max_depth or MAX_ROWS, MAX_ROWS),
        "min_samples_split": min(settings.min_samples_split, MAX_ROWS + 1),
        "min_samples_leaf": min(settings.min_samples_leaf, MAX_ROWS + 1),
        "learning_rate": settings.learning_rate,
        "min_weight_fraction_leaf": settings.min_weight_fraction_leaf,
        "max_features": features_tried(settings.max_features, features),
        "random_tests": settings.splitter == "random",
        "seed": settings.random_state or 0,
        "loss": lib.PP_LOGISTIC if logistic else lib.PP_SAMME,
    }
    return new("pp_settings *", fields)
