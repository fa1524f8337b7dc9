"""A data set's own words for a fold's codes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from platform_plugins.arrays import Numbers
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.names import Names
from platform_plugins.harness.design import Design, Fold
from platform_plugins.harness.discretizers import DISCRETIZERS


@dataclass(frozen=True)
class FoldNames(Names):
    """Knows what discretizing does: bins are intervals, and missing is each feature's last code."""

    thresholds: Mapping[int, Numbers]
    cut_joins_lower_bin: bool

    @classmethod
    def of_fold(cls, fitted: FittedModel, design: Design, fold: Fold) -> Self:
        dataset, coded = fold.dataset, Names.of(fitted)
        position = {name: index for index, name in enumerate(dataset.features)}
        return cls(
            dataset.features,
            dataset.class_name,
            dataset.labels,
            {position[name]: values for name, values in dataset.categories.items()},
            dataset.schema.dates if dataset.schema else (),
            coded.gaps,
            coded.statistics,
            coded.blended,
            {position[name]: cuts for name, cuts in fold.thresholds.items()},
            DISCRETIZERS[design.discretizer].cut_joins_lower_bin,
        )

    def equality(self, feature: int, value: float) -> str:
        if feature in self.thresholds:
            return self._interval(feature, int(value))
        return super().equality(feature, self._or_missing(feature, value))

    def tick(self, feature: int, value: float) -> str:
        """A cell of the data set, rounded."""
        exact = feature in self.categories or feature in self.dates or not abs(value) < 1e15
        digits = len(f"{abs(value):.0f}") if abs(value) >= 1000 else 3
        return self.value(feature, value) if exact else f"{value:.{digits}g}"

    def _category(self, feature: int, code: float) -> str:
        if feature in self.thresholds:
            return self._interval(feature, int(code))
        return self.value(feature, self._or_missing(feature, code))

    def _or_missing(self, feature: int, code: float) -> float:
        return math.nan if self._is_unnamed(feature, code) else code

    def _interval(self, position: int, code: int) -> str:
        feature, cuts = self.features[position], self.thresholds[position]
        if code > len(cuts):
            return f"{feature} is missing"
        if len(cuts) == 0:
            return f"{feature} is not missing"
        above, below, under = ">=", "<=", "<"
        if self.cut_joins_lower_bin:
            cuts, above, below, under = np.nextafter(cuts, np.float32(-np.inf)), ">", "<", "<="
        digits = 7 if cuts.dtype == np.float32 else 15
        ends = [
            self.value(position, cut) if position in self.dates else f"{cut:.{digits}g}"
            for cut in cuts[max(code - 1, 0) : code + 1].tolist()
        ]
        if code == 0:
            return f"{feature} {under} {ends[0]}"
        if code == len(cuts):
            return f"{feature} {above} {ends[0]}"
        return f"{ends[0]} {below} {feature} {under} {ends[1]}"
