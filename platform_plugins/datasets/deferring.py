"""Importing a library without waiting for the parts of it that we do not use."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


class _StandIn(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # the import system's own questions
            raise AttributeError(name)
        return getattr(import_module(self.__name__), name)


@cache
def _is_installed(name: str) -> bool:
    return find_spec(name) is not None


@contextmanager
def deferred(*modules: str) -> Iterator[None]:
    """Whoever imports one of these meanwhile gets a stand-in, which loads it on first use."""
    waiting = [name for name in modules if name not in sys.modules and _is_installed(name)]
    sys.modules.update({name: _StandIn(name) for name in waiting})
    try:
        yield
    finally:
        for name in waiting:
            del sys.modules[name]
