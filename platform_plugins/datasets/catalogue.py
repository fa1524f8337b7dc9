"""Finding a data set by its name or path."""

import os
from functools import cached_property
from pathlib import Path

from platform_plugins.datasets.builtin import BUILT_IN
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.entries import Entry, read_entries
from platform_plugins.datasets.plain import SUFFIXES, load_file
from platform_plugins.datasets.settings import WorkspaceSettings
from platform_plugins.datasets.text import AnyPath
from platform_plugins.datasets.workspace import LOADERS
from platform_plugins.errors import InputError
from platform_plugins.wording import alphabetical, shown, suggestion

_SPREADSHEETS = (".xlsx", ".xls", ".ods")


class Catalogue:
    """The data sets within reach of `folder`, which may or may not be a platform workspace."""

    def __init__(self, folder: AnyPath, settings: WorkspaceSettings) -> None:
        self._folder = Path(folder)
        self._settings = settings

    @cached_property
    def _entries(self) -> dict[str, Entry] | None:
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
        self, name_or_path: AnyPath, target: str | None = None, drop_missing: bool = False
    ) -> Dataset:
        """A file (relative to the folder), a catalogued data set, or else a built-in one.

        `target` names a file's class, by default its last column. `drop_missing` leaves out the
        rows with missing values.
        """
        name = os.fspath(name_or_path)
        if name.lower().endswith(SUFFIXES):
            return load_file(self._folder / name, target, drop_missing)
        if (self._folder / name).suffix.lower() in _SPREADSHEETS:
            raise InputError(f"{shown(name)} is a spreadsheet; save its sheet as CSV")
        entries = self._entries or {}
        if name in entries:
            dataset = LOADERS[self._settings.source_data](entries[name], drop_missing)
        elif name in BUILT_IN:
            dataset = BUILT_IN[name]()
        else:
            raise InputError(
                f"{shown(name)} is neither a data set nor a file ending in {', '.join(SUFFIXES)};"
                f" {suggestion(name, [*entries, *BUILT_IN])}"
            )
        if target not in (None, dataset.class_name):
            raise InputError(
                f"the class of {shown(name)} is {shown(dataset.class_name)}; another target can be"
                " chosen only for a file given by its path"
            )
        return dataset
