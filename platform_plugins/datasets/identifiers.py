"""Columns that name the rows. In a file sorted by class they would give the label away."""

import re

from platform_plugins.datasets.delimited import unnamed
from platform_plugins.datasets.numerals import Numerals, has_fractions
from platform_plugins.datasets.sheet import Sheet

_SAMPLE_ROWS = 1_000
_IDENTIFIER_NAME = re.compile(
    r"(?i:(?:.*[\W_])?id(?:[\W_]\D*)?)"  # ID, patient_id, Id number; but not the probe ID_17
    r"|.*[a-z]I[dD]"  # PassengerId
    r"|(?i:(?:row[\W_]?)?(?:#|id|idx|index|no|nr|n[°º]|num|number)\.?|row(?:[\W_]?names?)?)"
    r"|Unnamed: 0"  # pandas' row numbers, read and saved once more
)


def identifiers(sheet: Sheet) -> list[str]:
    """The columns whose name and first cells both suggest an identifier."""
    named = {
        position: name
        for position, name in enumerate(sheet.header)
        if name == unnamed(0) or _IDENTIFIER_NAME.fullmatch(name)
    }
    if not named:
        return []
    last = max(named)
    rows = (row.split(sheet.separator, last + 1) for row in sheet.rows[:_SAMPLE_ROWS])
    sample = [cells for cells in rows if len(cells) > last]
    return [
        name
        for position, name in named.items()
        if _identifies(name, [cells[position].strip() for cells in sample], sheet.decimal)
    ]


def are_nearly_unique(distinct: int, rows: int) -> bool:
    return distinct > 0.9 * rows


def _identifies(name: str, cells: list[str], decimal: str) -> bool:
    numerals = Numerals.of(list(set(cells)), decimal)
    if has_fractions(numerals.values):
        return False
    # pandas' row numbers start again where two tables were joined.
    are_row_numbers = name == unnamed(0) and not numerals.strays.any()
    return are_row_numbers or are_nearly_unique(len(numerals.cells), len(cells))
