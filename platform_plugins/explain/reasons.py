"""Shapley values as people read them: how hard each feature pushes a row towards a class."""

from collections.abc import Iterator

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.blend import Blend
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest
from platform_plugins.core.names import Names
from platform_plugins.core.shapley import shap_values

_BATCH_CELLS = 1 << 22
_NEGLIGIBLE = 1e-12  # what rounding leaves of pushes that cancel


def pushes(forest: Forest, X: Numbers) -> Floats:
    """Samples x features x classes, in probability. A logit means nothing alone, so a blend's are
    in the class's lead over the mean of the others: with two classes, in log odds."""
    values = shap_values(forest, X)[:, :-1]
    if isinstance(forest, Blend) and (classes := forest.trained.sum()) > 1:
        values -= values.sum(axis=2, keepdims=True) / classes * forest.trained
        values *= classes / (classes - 1)
    return values


def rows_at_once(forest: Forest) -> int:
    return max(_BATCH_CELLS // (forest.feature_count * len(forest.trained)), 1)


def reason_headings(fitted: FittedModel, count: int) -> list[str]:
    numbers = range(1, min(count, fitted.forest.feature_count) + 1)
    return [f"{word} {number}" for number in numbers for word in ("reason", "push")]


def strongest_reasons(fitted: FittedModel, X: Floats, count: int) -> Iterator[list[str]]:
    """For each row, the cells under `reason_headings`: the features that push hardest for or
    against its predicted class. They are empty once no feature is left that pushes at all."""
    forest, names = fitted.forest, Names.of(fitted)
    for start in range(0, X.shape[1], batch := rows_at_once(forest)):
        part = X[:, start : start + batch]
        towards = pushes(forest, part)[np.arange(part.shape[1]), :, forest.classes(part)]
        order = np.argsort(-np.abs(towards), axis=1, kind="stable")[:, :count]
        found = order, *(np.take_along_axis(table, order, 1) for table in (part.T, towards))
        for row in zip(*(table.tolist() for table in found), strict=True):
            yield [cell for reason in zip(*row, strict=True) for cell in _cells(names, *reason)]


def _cells(names: Names, feature: int, value: float, push: float) -> tuple[str, str]:
    return (names.equality(feature, value), f"{push:.4g}") if abs(push) > _NEGLIGIBLE else ("", "")
