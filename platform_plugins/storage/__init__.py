"""Saved models: a file that runs no code, and that is checked in full before the core reads it."""

import os
from typing import Any


def load(path: str | os.PathLike[str]) -> Any:
    """The fitted model that `save` wrote to `path`, on the face that it was saved from."""
    from platform_plugins.storage.model_file import read  # too heavy for `import platform_plugins`

    return read(path).revive()
