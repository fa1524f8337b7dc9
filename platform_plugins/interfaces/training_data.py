"""The arguments of `Classifier.fit`, checked against each other."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from math import inf
from numbers import Real
from operator import le
from typing import Self

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Data, Floats, Labels, Numbers, as_labels, as_numbers, as_weights
from platform_plugins.errors import InputError
from platform_plugins.schema.columns import all_are

_SHORT = 257
_COUNTING = [list(range(size)) for size in range(_SHORT)]


class Bins(list[int]):
    """The states of a discretized feature: ascending intervals. One appended to them is missing."""

    def __init__(self, intervals: int) -> None:
        super().__init__(range(intervals))
        self.intervals = intervals


@dataclass
class TrainingData:
    """X is features x samples and still belongs to the caller: copy what must outlive `fit`."""

    X: Numbers
    y: Labels
    features: list[str]
    className: str
    states: dict[str, list[int]]
    given_weights: Floats | None
    _sizes: Sequence[float] = ()  # if all states count from 0, how many; infinity for numbers

    @classmethod
    def checked(
        cls,
        X: Data,
        y: Data | None,
        features: Sequence[str],
        className: str,
        states: Mapping[str, Sequence[int]],
        weights: Data | None,
    ) -> Self:
        """Check everything but the values in X, which `check_categories` does."""
        table = as_numbers(X, "X", 2)
        names = _checked_names(features, className)
        limits.check_limit(len(names), limits.MAX_FEATURES, "features")
        check_orientation(table, len(names) + (y is None), " and the class" if y is None else "")
        limits.check_limit(table.shape[1], limits.MAX_ROWS, "samples")
        if y is None:
            table, y = table[:-1], table[-1]
        rows = table.shape[1]
        if rows == 0:
            raise InputError("X has no samples")
        own_states, sizes = _checked_states(states, names, className)
        return cls(
            table,
            as_labels(y, rows, len(own_states[className])),
            names,
            className,
            own_states,
            None if weights is None else as_weights(weights, rows),
            sizes,
        )

    @cached_property
    def weights(self) -> Floats:
        """One weight per sample; they sum to 1."""
        if self.given_weights is None:
            return np.full(len(self.y), 1 / len(self.y))
        return self.given_weights / float(self.given_weights.sum())

    def counted_rows(self) -> tuple[Numbers, Labels, Floats]:
        """X, y and the weights, without the rows of weight 0."""
        if (kept := self.weights > 0).all():
            return self.X, self.y, self.weights
        return self.X[:, kept], self.y[kept], self.weights[kept]

    def check_categories(self, spans: Sequence[float] | None = None) -> None:
        """Refuse a value outside its feature's states. NaN, a missing value, is always allowed.

        A model that has already read X can pass `spans` to spare a second pass: for each
        feature, an n such that all its values are among 0..n-1 (infinity if it knows none).
        """
        if spans is None and self.X.dtype.kind in "iu" and self.X.min() >= 0:
            spans = (self.X.max(axis=1) + 1.0).tolist()
        if spans and self._sizes and all(map(le, spans, self._sizes)):
            return
        for position, name in enumerate(self.features):
            states = self.states[name]
            if not states or (spans and spans[position] <= len(states) and _is_counting(states)):
                continue
            column = self.X[position]
            outside = ~np.isin(column, states) & (column == column)
            if outside.any():
                row = int(outside.argmax())
                raise InputError(
                    f"feature {name!r} holds {column[row]} in sample {row}, outside its states;"
                    " list that category, or give an empty list to mark a numeric feature"
                )


def check_orientation(X: Numbers, expected_rows: int, beside_features: str = "") -> None:
    if X.shape[0] != expected_rows:
        hint = "; it looks transposed, so pass X.T" if X.shape[1] == expected_rows else ""
        raise InputError(
            f"X must be features x samples, with {expected_rows} rows for the"
            f" features{beside_features}, but has shape {X.shape}{hint}"
        )


def _checked_names(features: Sequence[str], className: str) -> list[str]:
    if isinstance(features, (str, set)) or not hasattr(features, "__iter__"):
        raise InputError(f"features must be a list of names, not {features!r}")
    names = [*features, className]
    if not all_are(names, (str,)):
        raise InputError("the names in features, and className, must be strings")
    if len(names) == 1:
        raise InputError("features is empty; a model needs at least one")
    if len(set(names)) != len(names):
        repeated = Counter(names).most_common(1)[0][0]
        raise InputError(f"the name {repeated!r} is used twice among the features and the class")
    return names[:-1]


def _is_counting(states: list[int]) -> bool:
    size = len(states)
    return states == (_COUNTING[size] if size < _SHORT else list(range(size)))


def _checked_states(
    states: Mapping[str, Sequence[int]], features: list[str], className: str
) -> tuple[dict[str, list[int]], list[float]]:
    if not isinstance(states, (dict, Mapping)):
        raise InputError("states must map each feature's name, and the class's, to a list")
    checked: dict[str, list[int]] = {}
    sizes: list[float] = []
    for name in (*features, className):
        if name not in states:
            raise InputError(f"states has no entry for {name!r}")
        given = states[name]
        if type(given) is list and (size := len(given)) < _SHORT and given == _COUNTING[size]:
            checked[name] = _COUNTING[size].copy()
            sizes.append(size or inf)
        elif isinstance(given, Bins):
            checked[name] = copy(given)
        else:
            limit = limits.MAX_CLASSES if name == className else limits.MAX_CATEGORIES
            checked[name] = _integer_states(name, given, limit)
    classes = checked[className]
    if not classes or not _is_counting(classes):
        raise InputError(f"the states of the class {className!r} must be 0..K-1, in order")
    return checked, sizes if len(sizes) == len(checked) else []


def _integer_states(name: str, given: Data, limit: int) -> list[int]:
    try:
        limits.check_limit(len(given), limit, f"states of {name!r}")
    except (TypeError, OverflowError):
        raise InputError(f"the states of {name!r} must be a list of integers") from None
    values = given.tolist() if hasattr(given, "tolist") else list(given)
    if _is_counting(values):
        return list(range(len(values)))
    for value in values:
        whole = type(value) is int or (isinstance(value, Real) and float(value).is_integer())
        if not whole or abs(int(value)) > limits.MAX_CATEGORY_CODE:
            raise InputError(
                f"the states of {name!r} must be integers of magnitude below 2**53, not {value!r}"
            )
    return list(map(int, values))
