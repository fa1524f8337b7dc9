"""Data input: workspaces, plain files and the built-in sets.

Arrow and scikit-learn are imported only when rows are read.
"""

from platform_plugins.datasets.catalogue import Catalogue
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.reading import Reading
from platform_plugins.datasets.samples import read_table
from platform_plugins.datasets.settings import WorkspaceSettings, read_settings
from platform_plugins.datasets.text import read_json, read_text

__all__ = [
    "Catalogue",
    "Dataset",
    "Reading",
    "WorkspaceSettings",
    "read_json",
    "read_settings",
    "read_table",
    "read_text",
]
