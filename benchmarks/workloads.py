"""The data that speed is measured on: public sets where they are present, and generated ones."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.core.mdlp import assign_bins
from platform_plugins.datasets import Catalogue, Dataset, WorkspaceSettings
from platform_plugins.harness.discretizers import DISCRETIZERS

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_PUBLIC = {
    "glass": "platform/datasets/glass.arff",
    "spambase": "arff/spambase.arff",
    "letter": "arff/letter.arff",
    "mfeat-factors": "arff/mfeat-factors.arff",
}
most_work = math.inf  # values x classes of a workload; the quick form lowers it


@dataclass
class Workload:
    name: str
    X: NDArray[Any]  # features x samples: int32 categories or float64 numbers
    y: NDArray[np.int32]

    @property
    def categorical(self) -> bool:
        return self.X.dtype == np.int32

    @property
    def rows(self) -> int:
        return len(self.y)

    @cached_property
    def description(self) -> tuple[list[str], str, dict[str, list[int]]]:
        """The `features`, `className` and `states` of `fit`."""
        features = [f"f{index}" for index in range(len(self.X))]
        sizes = self.X.max(axis=1) + 1 if self.categorical else [0] * len(features)
        states = {name: list(range(size)) for name, size in zip(features, sizes, strict=True)}
        return features, "class", {**states, "class": list(range(self.y.max() + 1))}

    @cached_property
    def samples(self) -> NDArray[np.float32]:
        """Samples x features in float32, which the peers need no conversion for."""
        return np.ascontiguousarray(self.X.T, dtype=np.float32)

    def __str__(self) -> str:
        return f"{self.name} {self.rows:,} x {len(self.X):,}, K={self.y.max() + 1}"


def generated(rows: int, features: int, classes: int, states: int | None = None) -> Workload:
    """Labels are a noisy linear function of up to ten features; `states=None` makes numbers."""
    rng = np.random.default_rng(271)
    if states is None:
        X = rng.standard_normal((features, rows))
    else:
        X = rng.integers(states, size=(features, rows), dtype=np.int32)
    informative = X[:: max(features // 10, 1)][:10]
    directions = rng.standard_normal((len(informative), classes)) / informative[0].std()
    y = np.empty(rows, np.int32)
    for start in range(0, rows, 100_000):
        scores = (
            informative[:, start : start + 100_000].T - informative[0, :1000].mean()
        ) @ directions
        y[start : start + 100_000] = (scores + 2 * rng.standard_normal(scores.shape)).argmax(axis=1)
    return Workload("generated" if states is None else f"generated {states}-state", X, y)


def load(name: str) -> Dataset:
    return Catalogue(Path(__file__).parent, WorkspaceSettings()).load(name)


def real() -> Iterator[Workload]:
    """Numeric public sets, or built-in ones where those are absent."""
    public = {name: str(SHARED_DATA / path) for name, path in _PUBLIC.items()}
    built_in = {name: name for name in ("wine", "breast-cancer", "digits")}
    for name, source in (public if SHARED_DATA.is_dir() else built_in).items():
        data = load(source)
        yield Workload(name, np.ascontiguousarray(data.X), data.y)


def discretized(workload: Workload) -> Workload:
    columns = workload.X.astype(np.float32, order="C")
    codes = assign_bins(columns, DISCRETIZERS["mdlp"].thresholds(columns, workload.y))
    return Workload(workload.name, codes, workload.y)


def _chosen(sets: Callable[[], Iterator[Workload]]) -> Callable[[], Iterator[Workload]]:
    return lambda: (data for data in sets() if data.X.size * (data.y.max() + 1) <= most_work)


@_chosen
def categorical() -> Iterator[Workload]:
    yield from map(discretized, real())
    yield generated(200_000, 50, 2, states=5)
    yield generated(200_000, 50, 10, states=5)
    yield generated(4_000, 12, 9, states=4)
    yield generated(1_000, 1_000, 3, states=4)
    yield generated(100_000, 8, 2, states=12)


@_chosen
def numeric() -> Iterator[Workload]:
    yield from real()
    yield generated(30_000, 20, 2)
    yield generated(5_000, 30, 10)
    yield generated(850, 18, 4)
    yield generated(1_000, 300, 3)
