"""Telling a table's header from the titles above it, and from its data."""

import re
from collections import Counter

from platform_plugins.datasets.cells import Record
from platform_plugins.schema.spelling import is_numeral

_ROWS_TO_RECUR = 10  # in fewer, a row of data can hold only words that no other has


def unnamed(position: int) -> str:
    """What a column is called when it has no name."""
    return f"(column {position + 1})"


def count_title_rows(sample: list[Record]) -> int:
    """A title has another width than the table or, if padded to that, is mostly empty."""
    widths = Counter(len(row.cells) for row in sample)
    width = max(widths, key=lambda width: (widths[width], width))
    filled = [sum(map(bool, map(str.strip, row.cells))) for row in sample]
    fullest = max(n for n, row in zip(filled, sample, strict=True) if len(row.cells) == width)
    for index, (_, cells) in enumerate(sample):
        # A header that is one name off must not be skipped as a title.
        fits = len(cells) == width or (abs(len(cells) - width) == 1 and filled[index] > 2)
        if fits and filled[index] > fullest / 2:
            return index + _is_title_apart(sample[index:])
    return 0


def _is_title_apart(sample: list[Record]) -> bool:
    """Whether a title as wide as the table shows itself by an empty row and a header below it."""
    lines = [row.line for row in sample]
    if len(sample) < _ROWS_TO_RECUR or lines[1] == lines[0] + 1 or lines[2] > lines[1] + 1:
        return False
    below = {cell.strip() for row in sample[2:] for cell in row.cells}
    names = [cell.strip() for cell in sample[1].cells]
    return all(name and name not in below and not re.match(r"[-+.,]*\d", name) for name in names)


def looks_like_data(first: Record, below: list[Record], decimal: str) -> bool:
    """Whether the first row is mostly numbers, or words that recur in their own columns."""
    row = first.cells
    others = [cells for _, cells in below if len(cells) == len(row) and cells != row]
    columns = [
        (name, cell in column)
        for cell, *column in zip(row, *others, strict=True)
        if (name := cell.strip())
    ]
    numbers = [float(name.replace(",", ".")) for name, _ in columns if is_numeral(name, decimal)]
    like_data = [recurs or is_numeral(name, decimal) for name, recurs in columns]
    if 2 * sum(like_data) < len(columns) or not (numbers or sum(like_data) > 1):
        return False
    # Columns can be named by number: by position, as pandas does, or by year or wavelength.
    if len(columns) > 2 and numbers == list(range(len(columns))):
        return False
    in_order = len(numbers) > 1 and sorted(set(numbers)) in (numbers, numbers[::-1])
    return like_data[-1] or not in_order
