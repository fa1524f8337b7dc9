"""CSV and its relatives: finding the separator and the header."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from platform_plugins import limits
from platform_plugins.datasets.decimal_mark import (
    customary_decimal_mark,
    proven_decimal_mark,
    refuse_possible_thousands,
)
from platform_plugins.datasets.numerals import is_number
from platform_plugins.datasets.quoting import NEWLINE, restored, unquote_csv
from platform_plugins.datasets.sheet import Sheet, check_header, count_in, filled_rows
from platform_plugins.datasets.table import Indices, check_limit
from platform_plugins.datasets.text import file_error, read_text

_SAMPLE_ROWS = 50
_SAMPLE_ROW_LENGTH = 1_000
_ROWS_TO_RECUR = 10  # in fewer, a row of data can hold only words that no other has


def unnamed(position: int) -> str:
    """What a column is called when its header cell is empty."""
    return f"(column {position + 1})"


def open_delimited(path: Path) -> Sheet:
    text = read_text(path)
    separator = _find_separator(text)
    text = unquote_csv(path, text, separator)
    rows = text.split("\n")
    lines = np.arange(1, len(rows) + 1)
    if NEWLINE in text:
        lines[1:] += count_in(rows[:-1], NEWLINE).cumsum()
    rows, lines = filled_rows(rows, lines, separator)
    if not rows:
        raise file_error(path, "is empty")

    features = count_in(rows[:_SAMPLE_ROWS], separator).max()  # counted before any is cut out
    check_limit(path, int(features), limits.MAX_FEATURES, "features")
    sample = [row.split(separator) for row in rows[:_SAMPLE_ROWS]]
    start = _count_title_rows(sample)
    start += _is_title_apart(sample[start:], lines[start:])
    header = [restored(cell, separator) for cell in sample[start]]
    header_line = int(lines[start])
    body = rows[start + 1 :]
    proven_decimal = proven_decimal_mark(text, separator)
    decimal = proven_decimal or customary_decimal_mark(text, separator)
    if _looks_like_data(sample[start], sample[start + 1 :], separator, decimal):
        raise file_error(
            path,
            f"expected a header that names each of the {len(header)} columns, but this row looks"
            " like data; add or correct the header above it",
            header_line,
        )
    if rows[start] in body:
        problem = f"the row repeats the header on line {header_line}"
        raise file_error(path, problem, int(lines[rows.index(rows[start], start + 1)]))
    _name_the_unnamed(header, body, separator)
    check_header(path, header, header_line)
    notes = [f"Skipped the text above the header on line {header_line}"] if start else []
    sheet = Sheet(path, header, body, lines[start + 1 :], separator, decimal, notes=notes)
    if not proven_decimal and separator != "," and decimal in text:
        refuse_possible_thousands(sheet)
    return sheet


def _find_separator(text: str) -> str:
    import clevercsv

    rows = re.finditer(r"\S.*", text)
    sample = "\n".join(
        row[0][:_SAMPLE_ROW_LENGTH] for row, _ in zip(rows, range(_SAMPLE_ROWS), strict=False)
    )
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","  # a single column has none


def _count_title_rows(sample: list[list[str]]) -> int:
    """A title has another width than the table or, if padded to that, is mostly empty."""
    widths = Counter(map(len, sample))
    width = max(widths, key=lambda width: (widths[width], width))
    filled = [sum(map(bool, map(str.strip, cells))) for cells in sample]
    fullest = max(count for count, cells in zip(filled, sample, strict=True) if len(cells) == width)
    for index, cells in enumerate(sample):
        # A header that is one name off must be refused, and not skipped as a title.
        fits = len(cells) == width or (abs(len(cells) - width) == 1 and filled[index] > 2)
        if fits and filled[index] > fullest / 2:
            return index
    return 0


def _is_title_apart(sample: list[list[str]], lines: Indices) -> bool:
    """Whether a title as wide as the table shows itself by an empty row and a header below it."""
    if len(sample) < _ROWS_TO_RECUR or lines[1] == lines[0] + 1 or lines[2] > lines[1] + 1:
        return False
    below = {cell.strip() for cells in sample[2:] for cell in cells}
    names = [cell.strip() for cell in sample[1]]
    return all(name and name not in below and not re.match(r"[-+.,]*\d", name) for name in names)


def _looks_like_data(row: list[str], below: list[list[str]], separator: str, decimal: str) -> bool:
    """Whether `row` is mostly numbers, or words that recur in their own columns."""
    others = [cells for cells in below if len(cells) == len(row) and cells != row]
    columns = [
        (name, cell in column)
        for cell, *column in zip(row, *others, strict=True)
        if (name := restored(cell, separator))
    ]
    numbers = [float(name.replace(",", ".")) for name, _ in columns if is_number(name, decimal)]
    like_data = [recurs or is_number(name, decimal) for name, recurs in columns]
    if 2 * sum(like_data) < len(columns) or not (numbers or sum(like_data) > 1):
        return False
    # Columns can be named by number: by position, as pandas does, or by year or wavelength.
    if len(columns) > 2 and numbers == list(range(len(columns))):
        return False
    in_order = len(numbers) > 1 and sorted(set(numbers)) in (numbers, numbers[::-1])
    return like_data[-1] or not in_order


def _name_the_unnamed(header: list[str], body: list[str], separator: str) -> None:
    """A column with neither name nor content, as a trailing separator makes, keeps the name ""."""
    nameless = {position for position, name in enumerate(header) if not name}
    for row in body:
        if not nameless:
            break
        cells = row.split(separator)
        if len(cells) == len(header):
            for position in [position for position in nameless if cells[position].strip()]:
                header[position] = unnamed(position)
                nameless.remove(position)
