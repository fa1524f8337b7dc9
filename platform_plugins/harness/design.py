"""How an experiment splits and discretizes a data set, and the folds that result."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels, Numbers
from platform_plugins.core.copies import copy_groups
from platform_plugins.core.fitted import class_factors
from platform_plugins.datasets import Dataset
from platform_plugins.harness.discretizers import DISCRETIZERS, Discretizer, bins_of, fits_float32
from platform_plugins.harness.folds import Partition, Rows, partition
from platform_plugins.interfaces import Bins, Classifier, Smoothing
from platform_plugins.schema.vocabulary import Vocabulary

T = TypeVar("T")
Split = tuple[int, int]  # a fold's seed and number

UNSEEDED = -1  # the seed that asks for a drawn one
ALL_ROWS = slice(None)


@dataclass(frozen=True)
class Part:
    """The training or the test side of a fold. Read-only, because every model gets the same one."""

    X: Numbers
    y: Labels
    rows: Rows  # positions in the data set

    def __post_init__(self) -> None:
        self.X.flags.writeable = self.y.flags.writeable = False

    def take(self, positions: Rows) -> "Part":
        return Part(self.X.take(positions, axis=1), self.y[positions], self.rows[positions])


@dataclass(frozen=True)
class Fold:
    train: Part
    test: Part
    dataset: Dataset
    states: dict[str, list[int]]
    smoothing: Smoothing
    thresholds: dict[str, Numbers]  # of each discretized feature: the least value of bins 1, 2, ...

    @property
    def features(self) -> list[str]:
        return self.dataset.features

    @cached_property
    def is_copied(self) -> NDArray[np.bool_]:
        """For each test row, whether a training row had the same features before discretizing."""
        groups = _copy_groups(self.dataset)
        return np.isin(groups[self.test.rows], groups[self.train.rows], kind="table")

    def fit(self, model: Classifier) -> Classifier:
        X, y = self.train.X, self.train.y
        if hasattr(model, "setRowStructure"):
            model.setRowStructure(*_structure(self.dataset, self.train.rows))
        if model._weighs_classes and (coded := _by_code(model.getHyperparameters(), self.dataset)):
            model.setHyperparameters(coded)
        model.fit(X, y, self.features, self.dataset.class_name, self.states, self.smoothing)
        return model

    def inner(self, train: Rows, test: Rows) -> "Fold":
        """A fold made of these positions among the training rows."""
        return replace(self, train=self.train.take(train), test=self.train.take(test))


@dataclass(frozen=True)
class Design:
    """The settings that all models and data sets of an experiment share."""

    folds: int
    stratified: bool
    seeds: tuple[int, ...]
    discretize: bool
    discretizer: str
    smoothing: Smoothing
    score: str

    def splits(self) -> list[Split]:
        """In the order of result files."""
        return [(seed, number) for seed in self.seeds for number in range(self.folds)]

    def suited_to(self, dataset: Dataset) -> "Design":
        """Time alone decides ordered folds, and more seeds would only count them again."""
        if dataset.order is None:
            return self
        return replace(self, stratified=False, seeds=self.seeds[:1])

    def partition(self, dataset: Dataset, rows: Rows | slice, seed: int) -> Partition:
        """The folds of these rows, as positions among them."""
        y = dataset.platform_y()[rows]
        return partition(y, self.folds, seed, self.stratified, *_structure(dataset, rows))

    def fold(self, dataset: Dataset, seed: int, number: int) -> Fold:
        folds = self.partition(dataset, ALL_ROWS, seed)
        return self.prepare(dataset, folds.train(number), folds.test(number))

    def prepare(self, dataset: Dataset, train: Rows, test: Rows) -> Fold:
        """These rows as a model gets them. A discretizer learns from the training rows alone."""
        X: Numbers = dataset.X
        states, thresholds = dataset.states(), dict[str, Numbers]()
        if self.discretize:
            X, states, thresholds = _discretized(dataset, train, DISCRETIZERS[self.discretizer])
        training, testing = (Part(X.take(rows, 1), dataset.y[rows], rows) for rows in (train, test))
        return Fold(training, testing, dataset, states, self.smoothing, thresholds)


def _by_code(hyperparameters: dict[str, Any], dataset: Dataset) -> dict[str, Any]:
    """Those that weigh classes, which a user names by their labels and a model by their codes."""
    coded: dict[str, Any] = {}
    for name, value in hyperparameters.items():
        if isinstance(value, dict):
            if name.endswith(("class_weight", "class_weights")):
                factors = class_factors(value, Vocabulary(dataset.labels))
                coded[name] = dict(enumerate(factors.tolist()))
            elif inner := _by_code(value, dataset):  # a base model's
                coded[name] = value | inner
    return coded


def _structure(dataset: Dataset, rows: Rows | slice) -> tuple[Numbers | None, Numbers | None]:
    """These rows' groups and times."""
    groups, times = (None if of is None else of[rows] for of in (dataset.groups, dataset.order))
    return groups, times


def _discretized(
    dataset: Dataset, train: Rows, discretizer: Discretizer
) -> tuple[Numbers, dict[str, list[int]], dict[str, Numbers]]:
    """Every row's codes, the states and the thresholds. Missing is a feature's last code."""
    states, codes = dataset.states(), np.empty(dataset.X.shape, np.int32)
    numeric = np.array([not states[name] for name in dataset.features])
    single, thresholds = _fits_float32(dataset), dict[str, Numbers]()
    for chosen, precision in [(numeric & single, np.float32), (numeric & ~single, np.float64)]:
        if chosen.any():
            values = dataset.X.compress(chosen, axis=0).astype(precision, copy=False)
            found = discretizer.thresholds(values.take(train, axis=1), dataset.y[train])
            codes[chosen] = bins_of(values, found)
            thresholds.update(zip(compress(dataset.features, chosen), found, strict=True))
    for name, column, coded in zip(dataset.features, dataset.X, codes, strict=True):
        missing = np.isnan(column)
        if name in thresholds:
            states[name] = Bins(len(thresholds[name]) + 1)
        else:
            coded[:] = np.where(missing, len(states[name]), column)
        if missing.any():
            states[name].append(len(states[name]))
    return codes, states, thresholds


def _once_for_all_folds(compute: Callable[[Dataset], T]) -> Callable[[Dataset], T]:
    known: WeakKeyDictionary[Dataset, T] = WeakKeyDictionary()
    return lambda data: known[data] if data in known else known.setdefault(data, compute(data))


@_once_for_all_folds
def _fits_float32(dataset: Dataset) -> NDArray[np.bool_]:
    return np.array(list(map(fits_float32, dataset.X)))


@_once_for_all_folds
def _copy_groups(dataset: Dataset) -> Labels:
    return copy_groups(dataset.X)
