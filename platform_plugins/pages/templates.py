"""Filling a page's template. Every value is escaped unless it is `Markup`."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from platform_plugins.version import VERSION


def render_page(template: str, title: str, **values: object) -> str:
    return render(template, title=title, version=VERSION, **values)


def render(template: str, **values: object) -> str:
    """`template` is a path within the package, such as `comparison/page.html.jinja`."""
    return _environment().get_template(template).render(**values)


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
