"""How an experiment splits and discretizes a data set, and the folds that result."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels, Numbers
from platform_plugins.core.mdlp import Singles, assign_bins
from platform_plugins.datasets import Dataset
from platform_plugins.errors import InputError
from platform_plugins.harness.discretizers import DISCRETIZERS, LARGEST_VALUE, Discretizer
from platform_plugins.harness.folds import Rows, partition
from platform_plugins.interfaces import Bins, Classifier, Smoothing

UNSEEDED = -1  # the seed that asks for a drawn one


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
    features: list[str]
    class_name: str
    states: dict[str, list[int]]
    smoothing: Smoothing
    thresholds: dict[str, Singles]  # of each discretized feature: the least value of bins 1, 2, ...

    def fit(self, model: Classifier) -> Classifier:
        X, y = self.train.X, self.train.y
        model.fit(X, y, self.features, self.class_name, self.states, self.smoothing)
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

    def splits(self) -> list[tuple[int, int]]:
        """Each fold's seed and number, in the order of result files."""
        return [(seed, number) for seed in self.seeds for number in range(self.folds)]

    def fold(self, dataset: Dataset, seed: int, number: int) -> Fold:
        folds = partition(dataset.y, self.folds, seed, self.stratified)
        return self.prepare(dataset, folds.train(number), folds.test(number))

    def prepare(self, dataset: Dataset, train: Rows, test: Rows) -> Fold:
        """These rows as a model gets them. A discretizer learns from the training rows alone."""
        X: Numbers = dataset.X
        states, thresholds = dataset.states(), dict[str, Singles]()
        if self.discretize:
            X, states, thresholds = _discretized(dataset, train, DISCRETIZERS[self.discretizer])
        training, testing = (Part(X.take(rows, 1), dataset.y[rows], rows) for rows in (train, test))
        return Fold(
            training,
            testing,
            dataset.features,
            dataset.class_name,
            states,
            self.smoothing,
            thresholds,
        )


def _discretized(
    dataset: Dataset, train: Rows, discretizer: Discretizer
) -> tuple[Numbers, dict[str, list[int]], dict[str, Singles]]:
    """Every row's codes, the states and the thresholds. Missing is a feature's last code."""
    states, codes = dataset.states(), np.empty(dataset.X.shape, np.int32)
    numeric = np.array([not states[name] for name in dataset.features])
    values = _single_precision(dataset, numeric)
    found = discretizer.thresholds(values.take(train, axis=1), dataset.y[train])
    codes[numeric] = assign_bins(values, found)
    thresholds = dict(zip(compress(dataset.features, numeric), found, strict=True))
    for name, column, coded in zip(dataset.features, dataset.X, codes, strict=True):
        missing = np.isnan(column)
        if name in thresholds:
            states[name] = Bins(len(thresholds[name]) + 1)
        else:
            coded[:] = np.where(missing, len(states[name]), column)
        if missing.any():
            states[name].append(len(states[name]))
    return codes, states, thresholds


def _single_precision(dataset: Dataset, chosen: NDArray[np.bool_]) -> Singles:
    too_large = (dataset.X > LARGEST_VALUE) | (dataset.X < -LARGEST_VALUE)
    if too_large.any():
        feature, row = np.argwhere(too_large)[0]
        raise InputError(
            f"feature {dataset.features[feature]!r} holds {dataset.X[feature, row]}, too large for"
            " the discretizers' float32; rescale it, or use --no-discretize"
        )
    return dataset.X.astype(np.float32).compress(chosen, axis=0)
