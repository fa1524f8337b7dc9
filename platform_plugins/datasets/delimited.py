"""CSV and its relatives: finding the separator, the header and the decimal mark."""

import re
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np

from platform_plugins import limits
from platform_plugins.datasets.numerals import is_number
from platform_plugins.datasets.quoting import NEWLINE, SEPARATOR, restored, unquote_csv
from platform_plugins.datasets.sheet import Sheet, check_header, count_in, filled_rows
from platform_plugins.datasets.table import check_limit
from platform_plugins.datasets.text import file_error, read_text

_SAMPLE_ROWS = 50
_SAMPLE_ROW_LENGTH = 1_000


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

    widths = (count_in(rows[:_SAMPLE_ROWS], separator) + 1).tolist()
    check_limit(path, max(widths) - 1, limits.MAX_FEATURES, "features")
    start = _count_title_rows(rows, widths, separator)
    header = [restored(cell, separator) for cell in rows[start].split(separator)]
    header_line = int(lines[start])
    body = rows[start + 1 :]
    decimal = _find_decimal_mark(text, separator)
    if rows[start] in body:
        problem = f"the row repeats line {header_line}, which should name the columns"
        raise file_error(path, problem, int(lines[rows.index(rows[start], start + 1)]))
    if _looks_like_data(header, body, separator, decimal):
        raise file_error(
            path,
            f"expected a header that names each of the {len(header)} columns, but this row looks"
            " like data; add or correct the header above it",
            header_line,
        )
    _name_the_unnamed(header, body, separator)
    check_header(path, header, header_line)
    notes = [f"Skipped the text above the header on line {header_line}"] if start else []
    return Sheet(path, header, body, lines[start + 1 :], separator, decimal, notes=notes)


def _find_separator(text: str) -> str:
    import clevercsv

    rows = re.finditer(r"\S.*", text)
    sample = "\n".join(
        row[0][:_SAMPLE_ROW_LENGTH] for row, _ in zip(rows, range(_SAMPLE_ROWS), strict=False)
    )
    dialect = clevercsv.Detector().detect(sample, delimiters=list(",;\t|"))
    return (dialect and dialect.delimiter) or ","  # a single column has none


def _count_title_rows(rows: list[str], widths: list[int], separator: str) -> int:
    """A title fills at most half of the table's width, even if it is padded to the whole."""
    counts = Counter(widths)
    width = max(counts, key=lambda width: (counts[width], width))
    for index, row in enumerate(rows[: len(widths)]):
        filled = sum(1 for cell in row.split(separator) if cell.strip())
        followed_by_full_row = widths[index + 1 : index + 2] == [width]
        if filled > width / 2 and (widths[index] == width or not followed_by_full_row):
            return index
        if filled > 1 and widths[index] == width:
            return index
    return 0


def _find_decimal_mark(text: str, separator: str) -> str:
    """The mark of the first number that can only be a decimal: 1,234 and 1.234 prove nothing."""
    comma = SEPARATOR if separator == "," else ","
    if comma not in text:
        return "."
    edge = f"[{separator}\n]"

    def first(number: str) -> re.Match[str] | None:
        return re.search(rf"{edge} *+[+-]?{number}(?:[eE][+-]?\d++)? *+(?:{edge}|$)", text)

    marks = f"[.{comma}]"
    proof = first(rf"(?![1-9]\d{{0,2}}{marks}\d{{3}}\b)\d*+({marks})\d++")
    if proof:
        return "." if proof[1] == "." else ","
    # Semicolons separate cells precisely where the comma is taken for decimals.
    return "," if separator == ";" and not first(r"\d++\.\d++") else "."


def _looks_like_data(header: list[str], body: list[str], separator: str, decimal: str) -> bool:
    """Whether most of `header` is numbers, or words that recur in their own columns."""
    if header == [str(position) for position in range(len(header))]:
        return False
    sample = [row.split(separator) for row in body[:_SAMPLE_ROWS]]
    sample = [cells for cells in sample if len(cells) == len(header)]
    like_data = [
        is_number(name, decimal)
        or any(restored(cells[position], separator) == name for cells in sample)
        for position, name in enumerate(header)
        if name
    ]
    if 2 * sum(like_data) <= len(like_data) or like_data == [True]:
        return False
    # Columns are sometimes named by number, such as years or wavelengths, but then in order.
    numbers = [float(name.replace(",", ".")) for name in header if is_number(name, decimal)]
    directions = {np.sign(second - first) for first, second in pairwise(numbers)}
    return like_data[-1] or directions not in ({1}, {-1})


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
