"""The comparison as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable

from platform_plugins.comparison import tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.layout import Cell, ReportTable

_INLINE_MARKS = re.compile(r"[\\`*_\[\]|~$#@]|:(?=\S)|(?<=www)\.")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])")


def render(comparison: Comparison) -> str:
    blocks = [f"# {verdict.title(comparison)}", _paragraph(verdict.method(comparison))]
    blocks += map(_paragraph, verdict.verdict(comparison))
    for table in tables.main_tables(comparison):
        blocks += [f"## {table.title}", _table(table), _paragraph(table.caption)]
    if comparison.notes:
        blocks += ["## Notes", *map(_paragraph, comparison.notes)]
    return "\n\n".join(blocks) + "\n"


def _table(table: ReportTable) -> str:
    lines = [_line(map(_escaped, table.header)), _line([":--", *["--:"] * len(table.header[1:])])]
    lines += [_line(map(_cell, row)) for row in table.rows + table.footer]
    return "\n".join(lines)


def _line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    text = f"**{_escaped(cell.text)}**" if cell.strong else _escaped(cell.text)
    return f"{text} {cell.spread}".rstrip()


def _paragraph(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", _escaped(text.lstrip()))


def _escaped(text: str) -> str:
    return html.escape(_INLINE_MARKS.sub(r"\\\g<0>", text), quote=False)
