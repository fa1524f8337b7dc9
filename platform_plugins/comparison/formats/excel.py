"""The comparison as a workbook, with numbers in full and text that is never a formula."""

import io
import textwrap
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any

from xlsxwriter import Workbook

from platform_plugins.comparison import tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.layout import Cell, ReportTable

_ROWS_PER_SHEET = 1_000_000  # Excel holds few more
_LINE = 110  # characters


def render(comparison: Comparison) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes every time
        for table in (
            _with_deviation_columns(tables.scores(comparison)),
            tables.ranking(comparison),
            tables.pairs(comparison),
            tables.costs(comparison),
            tables.differences(comparison),
            tables.all_classes(comparison),
            tables.settings(comparison),
        ):
            for number, start in enumerate(range(0, len(table.rows), _ROWS_PER_SHEET), 1):
                title = table.title + f" {number}" * (number > 1)
                rows = table.rows[start : start + _ROWS_PER_SHEET]
                _add_table(book, replace(table, title=title, rows=rows))
        sheet = book.add_worksheet("Verdict")
        sheet.set_column(0, 0, _LINE, book.add_format({"text_wrap": True, "valign": "top"}))
        heading = [verdict.title(comparison), verdict.method(comparison)]
        for row, text in enumerate(heading + verdict.verdict(comparison) + comparison.notes):
            sheet.set_row(row, 8 + 15 * len(textwrap.wrap(text, _LINE)))  # in points
            sheet.write_string(row, 0, text)
    return file.getvalue()


def _with_deviation_columns(table: ReportTable) -> ReportTable:
    def widened(row: list[Cell]) -> list[Cell]:
        return row + [Cell(cell.spread.lstrip("±"), cell.deviation) for cell in row[1:]]

    header = table.header + [f"{label} ±" for label in table.header[1:]]
    rows, footer = list(map(widened, table.rows)), list(map(widened, table.footer))
    return ReportTable(table.title, table.caption, header, rows, footer)


def _add_table(book: Any, table: ReportTable) -> None:
    sheet = book.add_worksheet(table.title)

    @cache
    def style(pattern: str, strong: bool) -> Any:
        return book.add_format(
            {"num_format": pattern, "bold": strong, "align": "right", "indent": 1}
        )

    text = book.add_format({"indent": 1})

    for column, (title, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        side = "left" if all(cell.number is None for cell in cells) else "right"
        heading = book.add_format({"bold": True, "bottom": 1, "align": side, "indent": 1})
        sheet.write_string(0, column, title, heading)
        width = max(len(title), *(len(cell.text) for cell in cells))
        sheet.set_column(column, column, min(width + 5, _LINE))
    for row, cells in enumerate(table.rows + table.footer, 1):
        for column, cell in enumerate(cells):
            if cell.number is not None:
                sheet.write_number(
                    row, column, cell.number, style(_pattern(cell.text), cell.strong)
                )
            elif cell.text:
                sheet.write_string(row, column, cell.text, text)
    for row, line in enumerate(textwrap.wrap(table.caption, _LINE), len(table.rows) + 3):
        sheet.write_string(row, 0, line)
    sheet.freeze_panes(1, 1)


def _pattern(text: str) -> str:
    """A number format with the decimals that the other outputs show."""
    if text.startswith("<"):
        return "0.0E+00"
    return f"#,##0.{'0' * len(text.partition('.')[2])}".removesuffix(".")
