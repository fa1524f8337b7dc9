"""A file's columns as numbers, and the steps from there to a labelled data set."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.text import file_error
from platform_plugins.errors import InputError
from platform_plugins.wording import shown

Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    names: list[str]
    X: Floats  # columns x rows; a category is its code, and a missing value is NaN
    categories: dict[str, list[str]]  # names by code; a column without an entry is numeric
    lines: Indices  # where each row is in the file, from 1
    notes: list[str]  # what the user should be told

    def error(self, problem: str, rows: Mask) -> InputError:
        """An error about the first of `rows`."""
        return file_error(self.path, problem, int(self.lines[rows.argmax()]))

    def column(self, name: str) -> Floats:
        values: Floats = self.X[self.names.index(name)]
        return values

    def without_missing(self) -> Self:
        """Only the complete rows, coded as if the others had never been in the file."""
        complete = np.asarray(~np.isnan(self.X).any(axis=0))
        if complete.all():
            return self
        note = note_on_dropping(self.path, self.lines, ~complete, "with missing values")
        X = self.X.compress(complete, axis=1)
        categories = dict(self.categories)
        for values, name in zip(X, self.names, strict=True):
            if name in categories:
                values[:], categories[name] = recoded(values, categories[name], values)
        notes = [*self.notes, note]
        return replace(self, X=X, categories=categories, lines=self.lines[complete], notes=notes)

    def labelled(self, name: str, target: str) -> Dataset:
        """The data set whose class is the categorical column `target`."""
        position = self.names.index(target)
        features = self.names[:position] + self.names[position + 1 :]
        if not features:
            problem = (
                f"has only the column {shown(target)}; a class and at least one feature are needed,"
                " separated by commas, semicolons, tabs or bars"
            )
            raise file_error(self.path, problem)
        unlabelled = np.isnan(self.X[position])
        if unlabelled.any():
            raise self.error(
                f"the row has no label in column {shown(target)}; fill it in, choose another"
                " class column, or leave out incomplete rows with --drop-missing",
                unlabelled,
            )
        categories = dict(self.categories)
        labels = categories.pop(target)
        check_limit(self.path, len(labels), limits.MAX_CLASSES, f"classes in {shown(target)}")
        X = self.X[:-1] if position == len(features) else np.delete(self.X, position, axis=0)
        y = self.X[position].astype(np.int32)
        # A category list cannot be empty, for that is how `states` marks a numeric feature.
        categories = {feature: names for feature, names in categories.items() if names}
        return Dataset(name, X, y, features, target, labels, categories, self.notes)


def recoded(codes: Floats, names: list[str], seen: Floats) -> tuple[Floats, list[str]]:
    """`codes` and their names, numbered anew by first appearance in `seen` (which has no NaN)."""
    import pandas as pd

    order = pd.unique(seen).astype(np.intp)
    new_codes = np.full(len(names), np.nan)
    new_codes[order] = np.arange(len(order))
    return translated(codes, new_codes), [names[code] for code in order]


def translated(codes: Floats, values: Floats) -> Floats:
    """Each code replaced by its entry in `values`; NaN stays."""
    return np.append(values, np.nan)[np.where(np.isnan(codes), -1, codes).astype(np.intp)]


def note_on_dropping(path: Path, lines: Indices, dropped: Mask, why: str) -> str:
    """Refuses to drop every row."""
    if dropped.all():
        raise file_error(path, f"no row is left once those {why} are dropped")
    return (
        f"Dropped {dropped.sum():,} of {len(lines):,} rows {why}, the first on"
        f" line {lines[dropped.argmax()]}"
    )


def check_limit(path: Path, count: int, limit: int, what: str) -> None:
    try:
        limits.check_limit(count, limit, what)
    except InputError as error:
        raise file_error(path, str(error)) from None
