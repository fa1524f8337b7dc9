"""Telling a table's header from the titles above it, and from its data."""

import re
from collections import Counter
from collections.abc import Set
from itertools import pairwise

from platform_plugins.datasets.cells import Record
from platform_plugins.datasets.sheet import folded
from platform_plugins.schema import moments
from platform_plugins.schema.spelling import is_missing, is_numeral, number

_ROWS_TO_RECUR = 10  # in fewer, a row of data can hold only words that no other has
_COLUMNS_COMPARED = 30  # and the last
_LONG_SERIES = 8


def unnamed(position: int) -> str:
    """What a column is called when it has no name."""
    return f"(column {position + 1})"


def count_title_rows(sample: list[Record], known: Set[str], is_from_r: bool) -> int:
    """A title has another width than the table or, if padded to that, is mostly empty."""
    for index, row in enumerate(sample if known else ()):
        if known <= set(map(folded, row.cells)):
            return index
    widths = Counter(len(row.cells) for row in sample)
    width = max(widths, key=lambda width: (widths[width], width))
    filled = [len(list(filter(str.strip, row.cells))) for row in sample]
    fullest = max(n for n, row in zip(filled, sample, strict=True) if len(row.cells) == width)
    for index, (_, cells) in enumerate(sample):
        # A header that is one name off must not be skipped as a title.
        is_long = filled[index] > 2 or (
            filled[index] == 2 and (is_from_r or _are_row_numbers(sample[index + 1 :]))
        )
        fits = len(cells) == width or (abs(len(cells) - width) == 1 and is_long)
        opens_with_gaps = not cells[0].strip() and cells[-1].strip()
        is_comment = cells[0].startswith("# ") and _has_header(sample[index + 1 :])
        if fits and not is_comment and (filled[index] > fullest / 2 or opens_with_gaps):
            return index + _is_title_apart(sample[index:])
    return 0


def _has_header(sample: list[Record]) -> bool:
    return len(sample) > 1 and is_header(sample[0], sample[1:], ".", frozenset())


def _is_title_apart(sample: list[Record]) -> bool:
    """Whether a title as wide as the table shows itself by an empty row and a header below it."""
    lines = [row.line for row in sample]
    if len(sample) < _ROWS_TO_RECUR or lines[1] == lines[0] + 1 or lines[2] > lines[1] + 1:
        return False
    below = {cell.strip() for row in sample[2:] for cell in row.cells}
    names = [cell.strip() for cell in sample[1].cells]
    return all(name and name not in below and not re.match(r"[-+.,]*\d", name) for name in names)


def is_header(first: Record, below: list[Record], decimal: str, known: Set[str]) -> bool:
    """`known` are the folded names that a model expects."""
    if known and known <= set(map(folded, first.cells)):
        return True
    if known and all(name.startswith("(column ") for name in known):
        return False
    width = len(first.cells)
    # Joined files repeat their header, so a copy shows nothing, unless it has numbers.
    copy = None if any(is_numeral(cell.strip(), decimal) for cell in first.cells) else first.cells
    others = [cells for _, cells in below if len(cells) == width and cells != copy]
    columns = [
        (name, [cells[position].strip() for cells in others])
        for position in (*range(min(width - 1, _COLUMNS_COMPARED)), width - 1)
        if (name := first.cells[position].strip())
    ]
    return not _looks_like_data(columns, decimal)


def _looks_like_data(columns: list[tuple[str, list[str]]], decimal: str) -> bool:
    """Whether the cells that head these columns are like the others in them."""

    def is_measured(cell: str) -> bool:
        return not is_missing(cell) and (
            number(cell, decimal) is not None or moments.looks_like_date(cell)
        )

    names = [name for name, _ in columns]
    numbers = [
        n for name in names if not is_missing(name) and (n := number(name, decimal)) is not None
    ]
    like_data = [name in cells or is_measured(name) or name == "?" for name, cells in columns]
    heads_numbers = [
        not (is_measured(name) or is_missing(name))
        for name, cells in columns
        if any(map(is_measured, cells)) and all(is_measured(c) or is_missing(c) for c in cells)
    ]
    # Columns can be named by number: by position, as pandas does, or by year or wavelength.
    if len(names) > 2 and len(numbers) == len(names) and _counts_up(numbers):
        return numbers[0] != 0 and names[-1] in columns[-1][1]
    if not names or (_is_series(numbers) and not like_data[-1]):
        return False
    if any(heads_numbers):  # a word above numbers is a name, unless it is a stray among many
        return sum(heads_numbers) == 1 and like_data[-1] and 4 * sum(like_data) >= 3 * len(names)
    is_mostly_data = 2 * sum(like_data) >= len(names) and (bool(numbers) or sum(like_data) > 1)
    has_reading = any(n % 1 for n in numbers) or any(map(moments.looks_like_date, names))
    return is_mostly_data or has_reading or all(like_data)


def _is_series(numbers: list[float]) -> bool:
    """Such as years or wavelengths. A few small numbers can be in order by chance."""
    is_in_order = len(numbers) > 1 and sorted(set(numbers)) in (numbers, numbers[::-1])
    return is_in_order and (
        len(numbers) >= _LONG_SERIES or min(numbers) >= 100 or _counts_up(numbers)
    )


def _counts_up(numbers: list[float]) -> bool:
    """The last may come from further right."""
    steps = [after - before for before, after in pairwise(numbers)]
    return numbers[0] in (0, 1) and set(steps[: _COLUMNS_COMPARED - 1]) == {1} and steps[-1] > 0


def fitted_header(names: list[str], below: list[Record], is_from_r: bool) -> list[str]:
    """With a name for each cell of the rows, where it is plain why the header is one off."""
    widths = {len(row.cells) for row in below}
    if widths == {len(names) - 1} and names[0] == "#":  # as NumPy writes it
        return names[1:]
    if widths == {len(names) - 1} and not names[-1]:
        return names[:-1]
    if widths == {len(names) + 1} and not any(row.cells[-1].strip() for row in below):
        return [*names, ""]
    if widths == {len(names) + 1} and (is_from_r or _are_row_names(below)):
        return ["", *names]
    return names


def _are_row_names(rows: list[Record]) -> bool:
    """Whether the first cells number the rows, or name each of many."""
    cells = [row.cells[0].strip() for row in rows]
    if len(set(cells)) < len(cells) or not all(cells):
        return False
    are_words = not any(is_numeral(cell.replace(",", ".")) for cell in cells[1:])
    return _are_row_numbers(rows) or (are_words and len(cells) >= _ROWS_TO_RECUR)


def _are_row_numbers(rows: list[Record]) -> bool:
    cells = [row.cells[0].strip() for row in rows]
    return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)
