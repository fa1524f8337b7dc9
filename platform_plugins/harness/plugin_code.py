"""A digest of a plugin's code, which can change while its version does not."""

import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_THIS_PACKAGE = __name__.partition(".")[0]  # which imports only libraries
_SUFFIXES = (".py", ".so", ".dylib")
_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# Read from the text, because a helper that `fit` imports is not loaded yet.
_IMPORTS = re.compile(
    rb"""(?:^|[:;])[ \t]*(?:from|import)[ \t]+([\w., ]+)|import\w*\(\s*["']([\w.]+)""", re.MULTILINE
)


def code_digest(modules: Iterable[str]) -> str:
    """Covers the whole packages of these modules, and whatever they import."""
    own = {_THIS_PACKAGE, *(module.partition(".")[0] for module in modules)}
    waiting, digests = list(own), dict[str, bytes]()
    while waiting:
        if (name := waiting.pop()) not in digests and name not in sys.stdlib_module_names:
            digests[name], imported = _package(name, name in own)
            waiting += imported
    return hashlib.sha256(b"".join(digests[name] for name in sorted(digests))).hexdigest()


@cache  # as the code that a process has loaded does not change either
def _package(name: str, is_own: bool) -> tuple[bytes, set[str]]:
    """The digest of a top-level package or module, and the names that it imports."""
    digest, imported = hashlib.sha256(), set[str]()
    for root in _roots(name):
        if not is_own and _LIBRARY_FOLDERS.intersection(root.parts):
            # A library is too large to read, and installing it again renews its first file.
            digest.update(str(_installed_at(root)).encode())
            continue
        for path in sorted(root.rglob("*")) if root.is_dir() else [root]:
            if path.suffix in _SUFFIXES and path.is_file():
                digest.update(content := path.read_bytes())
                if path.suffix == ".py" and name != _THIS_PACKAGE:
                    imported.update(_imported_names(content))
    return digest.digest(), imported


def _roots(name: str) -> list[Path]:
    try:
        spec = find_spec(name)
    except ValueError:  # a module that was made in memory
        return []
    if spec is None:
        return []
    return list(map(Path, spec.submodule_search_locations or filter(None, [spec.origin])))


def _installed_at(root: Path) -> float:
    return max((p.stat().st_mtime for p in (root, root / "__init__.py") if p.is_file()), default=0)


def _imported_names(source: bytes) -> Iterator[str]:
    for statement, called in _IMPORTS.findall(source):
        for part in (statement.partition(b" import ")[0] or called).decode().split(","):
            if name := re.match(r"\s*(\w+)", part):
                yield name[1]
