"""Finding a data set by its name or path."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

from platform_plugins.datasets.builtin import BUILT_IN
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.entries import Listing, read_entries
from platform_plugins.datasets.formats import STANDARD_INPUT
from platform_plugins.datasets.plain import load_file
from platform_plugins.datasets.reading import Reading
from platform_plugins.datasets.settings import WorkspaceSettings
from platform_plugins.datasets.text import AnyPath
from platform_plugins.datasets.workspace import load_listed
from platform_plugins.errors import InputError
from platform_plugins.schema.checks import doubts
from platform_plugins.schema.columns import Table
from platform_plugins.wording import alphabetical, shown, shown_all, suggestion


class Catalogue:
    """The data sets within reach of `folder`, which may or may not be a platform workspace."""

    def __init__(self, folder: AnyPath, settings: WorkspaceSettings) -> None:
        self._folder = Path(folder)
        self._settings = settings

    @cached_property
    def _entries(self) -> dict[str, Listing] | None:
        return read_entries(self._folder, self._settings)

    @property
    def is_workspace(self) -> bool:
        return self._entries is not None

    def names(self) -> list[str]:
        """The workspace's data sets in the platform's order, or else the built-in ones."""
        names = BUILT_IN if self._entries is None else self._entries
        if not names:
            raise InputError(f"the workspace lists no {self._settings.source_data} data sets")
        return sorted(names, key=alphabetical)

    def load(
        self,
        name_or_path: AnyPath,
        target: str | None = None,
        drop_missing: bool = False,
        **options: Any,
    ) -> Dataset:
        """A catalogued data set, a built-in one, or else a file (relative to the folder).

        `target` names a file's class, and `drop_missing` leaves out the rows with missing values.
        `options` are the other fields of `Reading`.
        """
        return self.read(os.fspath(name_or_path), Reading(target, drop_missing, **options))

    def read(self, name: str, reading: Reading) -> Dataset:
        if name == STANDARD_INPUT:
            return load_file(Path(name), reading)
        path = self._folder / name
        if path.suffix and path.is_file():  # so that a broken catalogue is no obstacle
            return load_file(path, reading)
        entries = self._entries or {}
        if name in entries:
            dataset = load_listed(self._settings.source_data, entries[name], reading.drop_missing)
            # Its columns stay the platform's, so a leak can only be pointed out.
            table = Table(dataset.X, len(dataset.y), dataset.features)
            dataset.notes.extend(f"The {doubt}" for doubt in doubts(table, dataset.y))
        elif name in BUILT_IN:
            dataset = BUILT_IN[name]()
        elif path.exists() or path.suffix:
            return load_file(path, reading)
        else:
            hint = suggestion(name, [*entries, *BUILT_IN])
            raise InputError(f"{shown(name)} is neither a data set nor a file; {hint}")
        if reading.columns():
            raise InputError(
                f"the columns of {shown(name)} are fixed; {shown_all(reading.columns())} can be"
                " dropped, kept, grouped or ordered by only in a file given by its path"
            )
        if reading.target not in (None, dataset.class_name):
            raise InputError(
                f"the class of {shown(name)} is {shown(dataset.class_name)}; another target can be"
                " chosen only for a file given by its path"
            )
        return dataset
