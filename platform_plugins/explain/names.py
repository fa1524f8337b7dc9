"""A data set's own words for a fold's codes."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, field

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.core.describing import Names
from platform_plugins.core.forest import Test
from platform_plugins.datasets import Dataset
from platform_plugins.harness.design import Design, Fold
from platform_plugins.harness.discretizers import DISCRETIZERS


@dataclass(frozen=True)
class FoldNames(Names):
    """Knows what discretizing does: bins are intervals, and missing is each feature's last code."""

    thresholds: Mapping[str, Numbers] = field(default_factory=dict)
    cut_joins_lower_bin: bool = False
    complete: Container[int] = ()  # the features that are never missing

    @classmethod
    def of(cls, dataset: Dataset, design: Design, fold: Fold) -> "FoldNames":
        return cls(
            dataset.features,
            dataset.class_name,
            dataset.labels,
            dataset.categories,
            fold.thresholds,
            DISCRETIZERS[design.discretizer].cut_joins_lower_bin,
            set(np.flatnonzero(~np.isnan(dataset.X).any(axis=1)).tolist()),
        )

    def test(self, node: np.void) -> str:
        feature, code = self.features[node["feature"]], node["value"]
        if feature in self.thresholds:
            return self._interval(feature, int(code))
        if feature in self.categories and code == len(self.categories[feature]):
            return f"{feature} is missing"
        if node["test"] == Test.AT_MOST_OR_MISSING and node["feature"] in self.complete:
            node = node.copy()
            node["test"] = Test.AT_MOST
        return super().test(node)

    def value(self, feature: str, value: float) -> str:
        """A cell of the data set, before any discretizing."""
        if math.isnan(value):
            return "missing"
        if feature in self.categories:
            return self.categories[feature][int(value)]
        return f"{value:.12g}"

    def _interval(self, feature: str, code: int) -> str:
        cuts = self.thresholds[feature]
        if code > len(cuts):
            return f"{feature} is missing"
        if len(cuts) == 0:
            return f"{feature} is not missing"
        above, below, under = ">=", "<=", "<"
        if self.cut_joins_lower_bin:
            cuts, above, below, under = np.nextafter(cuts, np.float32(-np.inf)), ">", "<", "<="
        digits = 7 if cuts.dtype == np.float32 else 15
        ends = [f"{cut:.{digits}g}" for cut in cuts[max(code - 1, 0) : code + 1].tolist()]
        if code == 0:
            return f"{feature} {under} {ends[0]}"
        if code == len(cuts):
            return f"{feature} {above} {ends[0]}"
        return f"{ends[0]} {below} {feature} {under} {ends[1]}"
