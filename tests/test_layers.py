"""Imports point one way, as docs/architecture.md says."""

import ast
import re
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "platform_plugins"

HELPERS = {"version", "errors", "limits", "files", "streams", "dot", "wording", "arrays", "schema"}
MAY_IMPORT = {
    "core": set(),
    "interfaces": {"core"},
    "registry": {"interfaces"},
    "datasets": set(),
    "theory": {"core"},
    "storage": {"core"},
    "export": {"core"},
    "models": {"core", "interfaces", "registry", "storage", "export", "pages"},
    "loading": {"models", "sklearn", "storage"},
    "sklearn": {"core", "storage", "export", "pages"},
    "bayes": {"core", "interfaces", "registry"},
    "peers": {"core", "interfaces", "registry"},
    "contract": {"interfaces", "registry"},
    "bridge": {"core", "interfaces", "registry", "datasets"},
    "harness": {"core", "interfaces", "registry", "datasets"},
    "pages": {"core"},
    "comparison": {"registry", "datasets", "harness", "pages"},
    "explain": {"core", "datasets", "theory", "models", "harness", "pages"},
    **{helper: set() for helper in HELPERS},
}
# These two rest on the core alone, and their names are the choices of a workspace's settings.
CHOICES = ("platform_plugins.harness.scores.", "platform_plugins.harness.discretizers.")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_each_part_imports_only_from_below():
    for path in PACKAGE.rglob("*.py"):
        part = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if part in ("cli", "__init__"):
            continue
        own = [name for name in imported_modules(path) if name.startswith("platform_plugins.")]
        if part == "datasets":
            own = [name for name in own if not name.startswith(CHOICES)]
        assert {name.split(".")[1] for name in own} <= MAY_IMPORT[part] | HELPERS | {part}, path


def modules_that_name(*words):
    """In an import, as a variable, as an attribute or in a string, as `import_module` takes."""
    found = set()
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            texts = (value for _, value in ast.iter_fields(node) if isinstance(value, str))
            if any(set(text.split(".")) & set(words) for text in texts if text[-1:] != "."):
                found.add(path.relative_to(PACKAGE).as_posix())
    return found


def test_one_module_touches_cffi():
    assert modules_that_name("cffi", "ffi", "_native") == {"core/native.py"}


def test_only_the_engine_calls_the_core():
    callers = {
        path.relative_to(PACKAGE).parts[0]
        for path in PACKAGE.rglob("*.py")
        if re.search(r"\blib\.(pp|PP)_", path.read_text("utf-8"))
    }
    assert callers == {"core"}
