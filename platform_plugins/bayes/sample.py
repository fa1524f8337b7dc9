"""Training data as the count tables take it: each value is the position of its state."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers, look_up
from platform_plugins.errors import InputError
from platform_plugins.interfaces import TrainingData

Codes: TypeAlias = NDArray[np.int32]  # features x samples
Positions: TypeAlias = NDArray[np.intp]

UNKNOWN = -1  # the code of a value that is none of its feature's states


class States:
    """Each feature's states, ascending. Missing is one more, where training rows lack a value."""

    def __init__(self, data: TrainingData, X: Numbers) -> None:
        self.values: list[list[float]] = []
        gaps = np.isnan(X.min(axis=1))
        for name, has_gaps in zip(data.features, gaps, strict=True):
            if not data.states[name]:
                raise InputError(
                    f"a Bayesian network needs categories, but feature {name!r} is numeric;"
                    " add --discretize (in Python, give its states)"
                )
            self.values.append([*sorted(data.states[name]), *[np.nan] * int(has_gaps)])
        self.sizes: Positions = np.array(list(map(len, self.values)))
        self._not_counting = {
            feature: np.array(values, np.float64)
            for feature, values in enumerate(self.values)
            if values != list(range(len(values)))
        }

    def codes(self, X: Numbers) -> Codes:
        if self._not_counting:
            X = X.astype(np.float64)
        for feature, values in self._not_counting.items():
            places, known = look_up(values, X[feature])
            X[feature] = np.where(known, places, UNKNOWN)
        with np.errstate(invalid="ignore"):
            codes = X.astype(np.int32, order="C")
        codes[(codes != X) | (codes < 0) | (codes >= self.sizes[:, None])] = UNKNOWN
        return codes


@dataclass(frozen=True)
class Sample:
    states: States
    classes: int
    codes: Codes
    y: Labels
    weights: Floats  # they sum to 1

    @classmethod
    def of(cls, data: TrainingData) -> Self:
        X, y, weights = data.counted_rows()
        states = States(data, X)
        return cls(states, len(data.states[data.className]), states.codes(X), y, weights)

    def take(self, rows: Positions) -> Self:
        part = replace(self, codes=self.codes.take(rows, axis=1), y=self.y[rows])
        return part.weighted(self.weights[rows])

    def weighted(self, weights: Floats) -> Self:
        return replace(self, weights=weights / weights.sum())

    def class_shares(self) -> Floats:
        return np.bincount(self.y, self.weights, self.classes).astype(np.float64, copy=False)
