"""A fitted model's tests, values and classes in its user's words."""

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from platform_plugins.core.blend import Blend
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest, Statistic, Test
from platform_plugins.wording import listed

_MOST_LISTED = 4


@dataclass(frozen=True)
class Names:
    """Features are known by their positions. A category without a name is shown by its code."""

    features: Sequence[str]
    target: str
    labels: Sequence[object]
    categories: Mapping[int, Sequence[object]]  # by code
    dates: Container[int]
    gaps: Container[int]  # the features that had missing values in training
    statistics: Sequence[Statistic]
    blended: bool

    @classmethod
    def of(cls, fitted: FittedModel) -> Self:
        schema = fitted.schema
        return cls(
            schema.features,
            schema.target,
            list(schema.classes),
            {feature: known.values for feature, known in schema.vocabularies.items()},
            schema.dates,
            set(np.flatnonzero(fitted.gaps).tolist()),
            fitted.voters.statistics if isinstance(fitted.voters, Forest) else (),
            isinstance(fitted.voters, Blend),
        )

    def test(self, node: np.void) -> str:
        feature, value = int(node["feature"]), float(node["value"])
        if feature >= len(self.features):
            return self._membership(self.statistics[feature - len(self.features)], value)
        if node["test"] == Test.EQUALS:
            return self.equality(feature, value)
        if value == math.inf:
            return f"{self.features[feature]} is not missing"
        missing = int(node["test"]) == Test.AT_MOST_OR_MISSING and feature in self.gaps
        return f"{self.features[feature]} <= {self.value(feature, value)}{' or missing' * missing}"

    def outcome(self, leaf: np.void) -> str:
        return f"{self.target} = {self.labels[leaf['label']]}"

    def confidence(self, tree: Forest, leaf: np.void) -> str:
        """Its class's share of the leaf's weight; in a blend, the strength of its vote."""
        if self.blended or leaf["value"] != 1:
            return f"strength {leaf['value']:.3g}"
        return f"share {tree.shares['share'][leaf['first'] :][: leaf['shares']].max():.3f}"

    def equality(self, feature: int, value: float) -> str:
        sign = "is" if self._is_unnamed(feature, value) else "="
        return f"{self.features[feature]} {sign} {self.value(feature, value)}"

    def value(self, feature: int, value: float) -> str:
        if self._is_unnamed(feature, value):
            return "missing" if math.isnan(value) else "new"
        if feature in self.categories:
            return str(self.categories[feature][int(value)])
        if feature in self.dates:
            moment = np.datetime64(round(1000 * value), "ms")
            return str(np.datetime_as_string(moment, "auto")).replace("T", " ")
        return f"{value:.{16 if value.is_integer() else 12}g}"

    def _is_unnamed(self, feature: int, value: float) -> bool:
        return math.isnan(value) or (
            feature in self.categories and value == len(self.categories[feature])
        )

    def _category(self, feature: int, code: float) -> str:
        """Of a code that the trees were given."""
        return self.value(feature, code)

    def _membership(self, statistic: Statistic, threshold: float) -> str:
        """A test on a derived column passes a set of its feature's categories."""
        passing = statistic.categories[statistic.values <= threshold].tolist()
        names = [self._category(statistic.feature, code) for code in passing]
        new = " or new" * bool(statistic.unseen <= threshold)
        return f"{self.features[statistic.feature]} in {{{listed(names, _MOST_LISTED)}}}{new}"
