"""The critical-difference diagram as a file of its own, for a paper."""

from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.figures import rank_diagram
from platform_plugins.errors import InputError
from platform_plugins.pages.figures import exported


def render(comparison: Comparison, file_format: str) -> bytes:
    if not comparison.pairs:
        raise InputError("a critical-difference diagram needs at least two models")
    with rank_diagram(comparison) as figure:
        return exported(figure, file_format)
