"""A labelled data set, as the harness and the models take it."""

from dataclasses import dataclass, field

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

    def states(self) -> dict[str, list[int]]:
        """The `states` that `Classifier.fit` takes: an empty list marks a numeric feature."""
        names = {feature: self.categories.get(feature, []) for feature in self.features}
        names[self.class_name] = self.labels
        return {column: list(range(len(values))) for column, values in names.items()}
