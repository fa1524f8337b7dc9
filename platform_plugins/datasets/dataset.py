"""A labelled data set, as the harness and the models take it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from platform_plugins.arrays import Floats, Labels
from platform_plugins.schema.columns import Coded, Column, Table
from platform_plugins.schema.schema import Schema
from platform_plugins.schema.spelling import with_types
from platform_plugins.wording import shown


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
    is_class_guessed: bool = False  # whether it was taken only for being the last column
    group_column: str | None = None
    groups: Labels | None = None  # for each row, its group from 0 up; a group stays in one fold
    order_column: str | None = None
    order: Floats | None = None  # for each row, its time; rows may share one
    schema: Schema | None = None  # which gave the codes; None where they are the platform's

    @classmethod
    def learned(cls, name: str, columns: Mapping[str, Column], target: str, labels: Coded) -> Self:
        """Coded as a model codes a data frame. `labels` are text, and each of them occurs."""
        features = list(columns)
        table = Table(list(columns.values()), len(labels.codes), features)
        schema, y = Schema.learn(table, with_types(labels), target)
        spellings = np.empty(len(schema.classes), np.intp)
        spellings[y] = labels.codes
        names = [labels.values[code] for code in spellings]
        categories = {features[p]: list(map(str, v.values)) for p, v in schema.vocabularies.items()}
        X = np.ascontiguousarray(schema.encode(table), np.float64)
        return cls(name, X, y, features, target, names, categories, schema=schema)

    def remarks(self) -> list[str]:
        """What a command tells the user: which class it took, and the notes."""
        why = ", the last column; --target chooses another" if self.is_class_guessed else ""
        return [f"The class is {shown(self.class_name)}{why}", *self.notes]

    def states(self) -> dict[str, list[int]]:
        """The `states` that `Classifier.fit` takes: an empty list marks a numeric feature."""
        names = {feature: self.categories.get(feature, []) for feature in self.features}
        names[self.class_name] = self.labels
        return {column: list(range(len(values))) for column, values in names.items()}

    def platform_order(self) -> list[int]:
        """The classes' codes, in the order in which the platform lists them."""
        order = Coded(self.y, self.labels).appearances() if self.schema else range(len(self.labels))
        return list(map(int, order))

    def platform_y(self) -> Labels:
        """The labels in the platform's codes, by which it deals folds."""
        return np.argsort(self.platform_order()).astype(np.int32)[self.y]

    def platform_rows(self) -> list[Floats]:
        """The rows of X in the platform's codes."""
        rows = list(self.X)
        for position, known in self.schema.vocabularies.items() if self.schema else ():
            codes = np.nan_to_num(rows[position], nan=-1).astype(np.intp)
            rows[position] = Coded(codes, known.values).by_appearance().numbers()
        return rows
