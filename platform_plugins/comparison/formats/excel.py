"""The comparison as a workbook, with numbers in full and text that is never a formula."""

import io
from datetime import datetime
from typing import Any

from xlsxwriter import Workbook

from platform_plugins.comparison import tables, verdict
from platform_plugins.comparison.analysis import Comparison


def render(comparison: Comparison) -> bytes:
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes every time
        for table in (
            _with_deviation_columns(tables.scores(comparison)),
            tables.ranking(comparison),
            tables.pairs(comparison),
            tables.differences(comparison),
            tables.settings(comparison),
        ):
            if table.rows:
                _add_table(book, table)
        sheet = book.add_worksheet("Verdict")
        sheet.set_column(0, 0, 110, book.add_format({"text_wrap": True}))
        heading = [verdict.title(comparison), verdict.method(comparison)]
        for row, text in enumerate(heading + verdict.verdict(comparison) + comparison.notes):
            sheet.write_string(row, 0, text)
    return file.getvalue()


def _with_deviation_columns(table: tables.ReportTable) -> tables.ReportTable:
    def widened(row: list[tables.Cell]) -> list[tables.Cell]:
        return row + [tables.Cell(cell.spread, cell.deviation) for cell in row[1:]]

    header = table.header + [f"{label} ±" for label in table.header[1:]]
    rows, footer = list(map(widened, table.rows)), list(map(widened, table.footer))
    return tables.ReportTable(table.title, table.caption, header, rows, footer)


def _add_table(book: Any, table: tables.ReportTable) -> None:
    sheet = book.add_worksheet(table.title)
    heading = book.add_format({"bold": True, "bottom": 1})
    plain, strong = (book.add_format({"num_format": "0.0000", "bold": b}) for b in (False, True))
    for column, title in enumerate(table.header):
        sheet.write_string(0, column, title, heading)
    for row, cells in enumerate(table.rows + table.footer, 1):
        for column, cell in enumerate(cells):
            if cell.number is not None:
                sheet.write_number(row, column, cell.number, strong if cell.strong else plain)
            elif cell.text:
                sheet.write_string(row, column, cell.text)
    sheet.autofit()  # before the caption, which would widen the first column
    sheet.write_string(len(table.rows) + len(table.footer) + 2, 0, table.caption)
    sheet.freeze_panes(1, 1)
