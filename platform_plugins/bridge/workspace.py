"""Which features are numbers and which are categories: the workspace says, and `b_main` does not.

`b_main` does not name its data set either, so that is recognised by its features and its rows.
"""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Labels, Numbers
from platform_plugins.core.copies import row_hashes
from platform_plugins.datasets import Catalogue, Dataset, read_settings
from platform_plugins.errors import InputError
from platform_plugins.wording import shown_all

_COMMAND_LINE = Path("/proc/self/cmdline")
_ROWS_COMPARED = 100


@dataclass(frozen=True)
class Outline:
    """What is worth keeping of a data set."""

    name: str
    features: list[str]
    categories: dict[int, list[str]]  # by position; the other features are numeric
    classes: int
    rows: NDArray[np.uint64]  # a hash of each, sorted
    discretized_rows: NDArray[np.uint64]  # of what discretizing leaves alone

    @classmethod
    def of(cls, data: Dataset) -> Self:
        categories = {
            position: data.categories[name]
            for position, name in enumerate(data.features)
            if name in data.categories
        }
        hashes = (np.sort(_hashed(X, data.y)) for X in (data.X, data.X[list(categories)]))
        return cls(data.name, data.features, categories, len(data.labels), *hashes)

    def has_features(self, names: list[str]) -> bool:
        """The platform cuts an ARFF name at its first space, and keeps double quotes."""
        return len(names) == len(self.features) and all(
            own.strip("'\"").startswith(name.strip("'\""))
            for own, name in zip(self.features, names, strict=True)
        )

    def likeness(self, X: Numbers, y: Labels, discretized: bool) -> tuple[int, int]:
        """How many of the first rows it holds, and on how many features they were compared."""
        X, y, rows = X[:, :_ROWS_COMPARED].astype(np.float32), y[:_ROWS_COMPARED], self.rows
        for position in self.categories:
            column = np.trunc(X[position])
            X[position] = np.searchsorted(self.states(position, column), column)
        if discretized:
            X, rows = X[list(self.categories)], self.discretized_rows
        hashes = _hashed(X, y)
        return int((rows.take(rows.searchsorted(hashes), mode="clip") == hashes).sum()), len(X)

    def truncated(self, X: Numbers) -> Numbers:
        """X without the fractions of the features that the catalogue does not call numeric."""
        if X.dtype.kind != "f" or not self.categories or len(X) < len(self.features):
            return X
        whole = X.copy()
        whole[list(self.categories)] = np.trunc(X[list(self.categories)])
        return whole

    def states(self, position: int, column: Numbers) -> list[int]:
        """Those of a feature that `b_main` passes as it read it."""
        count = len(self.categories.get(position, ()))
        outside = column[(column < 0) | (column >= count)] if count else ()
        if len(outside) == 0:
            return list(range(count))
        # Large or negative numbers, which `run` replaces by their ranks.
        names = self.categories[position]
        numbers = (int(name) for name in names if name.removeprefix("-").isdecimal())
        return sorted({*numbers, *map(int, np.unique(column[np.isfinite(column)]))})


class Workspace:
    def __init__(self, folder: Path) -> None:
        """Reads the data sets that the program is about to use, so that no fit's time has that."""
        self.problems: list[str] = []
        self._outlines: list[Outline] = []
        self._unread: list[str] = []
        try:
            self._catalogue = Catalogue(folder, read_settings(folder))
            self._unread = self._catalogue.names() if self._catalogue.is_workspace else []
        except (InputError, OSError) as error:
            self.problems.append(str(error))
        words = _command_line()
        named = [name for name in self._unread if name in words and "all" not in words]
        self._read(named or self._unread)

    def recognise(
        self, features: list[str], X: Numbers, y: Labels, discretized: bool
    ) -> Outline | None:
        """The data set that these training rows come from."""
        found = [outline for outline in self._outlines if outline.has_features(features)]
        if not found and self._unread:
            self._read(self._unread)
            return self.recognise(features, X, y, discretized)
        if len(found) > 1:
            likeness = [outline.likeness(X, y, discretized) for outline in found]
            found = [o for o, own in zip(found, likeness, strict=True) if own == max(likeness)]
        if any(outline.categories.keys() != found[0].categories.keys() for outline in found):
            raise InputError(
                f"the data sets {shown_all(outline.name for outline in found)} have the same"
                " features and rows but not the same numeric ones, and b_main does not say which"
                " it is using; run each by itself, with -d NAME"
            )
        return found[0] if found else None

    def _read(self, names: list[str]) -> None:
        for name in names:
            try:
                self._outlines.append(Outline.of(self._catalogue.load(name, drop_missing=True)))
            except (InputError, OSError) as error:
                self.problems.append(str(error))
        self._unread = [name for name in self._unread if name not in names]


@cache
def workspace_in(folder: Path) -> Workspace:
    return Workspace(folder)


def _command_line() -> list[str]:
    """An embedded Python has no `sys.argv`. Only Linux has this file."""
    return os.fsdecode(_COMMAND_LINE.read_bytes()).split("\0") if _COMMAND_LINE.exists() else []


def _hashed(X: Numbers, y: Labels) -> NDArray[np.uint64]:
    return row_hashes(X.astype(np.float32)) + y.astype(np.uint64)
