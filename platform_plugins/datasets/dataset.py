"""A labelled data set, as the harness and the models take it."""

from dataclasses import dataclass, field

import numpy as np

from platform_plugins.arrays import Floats, Labels


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Floats  # features x samples; a category is its code, and a missing value is NaN
    y: Labels
    features: list[str]
    class_name: str
    labels: list[str]  # the classes' names, by code
    categories: dict[str, list[str]]  # names by code; a feature without an entry is numeric
    notes: list[str] = field(default_factory=list)  # what the user should be told
    group_column: str | None = None
    groups: Labels | None = None  # for each row, its group from 0 up; a group stays in one fold
    order_column: str | None = None
    order: Floats | None = None  # for each row, its time; rows may share one
    # For each class, the platform's code, by which it deals folds and lists results.
    platform_codes: Labels | None = None  # None: the same as here

    def platform_y(self) -> Labels:
        return self.y if self.platform_codes is None else self.platform_codes[self.y]

    def platform_order(self) -> list[int]:
        """The classes' codes, in the order in which the platform lists them."""
        codes = np.arange(len(self.labels)) if self.platform_codes is None else self.platform_codes
        return list(np.argsort(codes).tolist())

    def states(self) -> dict[str, list[int]]:
        """The `states` that `Classifier.fit` takes: an empty list marks a numeric feature."""
        names = {feature: self.categories.get(feature, []) for feature in self.features}
        names[self.class_name] = self.labels
        return {column: list(range(len(values))) for column, values in names.items()}
