"""Which cells are numbers, and whether a column of cells is numeric."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.datasets.table import Indices, Mask

# Among numbers these mean "missing", in any letter case. Among words most are categories.
MISSING_MARKS = ("", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None")
_FOLDED_MARKS = frozenset(mark.lower() for mark in MISSING_MARKS)
_MOST_NUMBERED_CATEGORIES = 20

_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d++(?:[{mark}]\d*+)?|[{mark}]\d++)(?:e[+-]?\d++)?|inf|infinity)",
        re.IGNORECASE | re.ASCII,
    )
    for mark in ".,"
}
# Numbers dressed for display: grouped, with the other decimal mark, or with a sign of unit.
_DRESSED = re.compile(
    r"[-+(\u2212$€£ ]{0,3}(?:\d{1,3}(?:[.,'\u2019\s]\d{3})++|\d++)?(?:[.,]\d++)?(?<=\d)"
    r"(?:[eE][+-]?\d++)?\s?[-%$€£)]{0,2}"
)


def is_missing(cell: str) -> bool:
    return cell.lower() in _FOLDED_MARKS


def is_number(cell: str, decimal: str) -> bool:
    return _NUMBER[decimal].fullmatch(cell) is not None


@dataclass(frozen=True)
class Numerals:
    """A column's distinct cells, read as numbers."""

    cells: list[str]
    values: Floats  # NaN for a missing mark or a stray
    strays: Mask  # the cells that are neither

    @classmethod
    def of(cls, cells: list[str], decimal: str) -> Self:
        matches = _NUMBER[decimal].fullmatch
        values = np.array(
            [float(cell.replace(decimal, ".")) if matches(cell) else np.nan for cell in cells]
        )
        strays = np.isnan(values)
        strays[strays] = [not is_missing(cells[index]) for index in np.flatnonzero(strays)]
        return cls(cells, values, strays)

    def are_meant_as_numbers(self, counts: Indices) -> bool:
        """Whether a column with `counts` of these cells is numeric, its strays being mistakes.

        Doors of 2, 3, 4 and "5more" are categories. Measurements with a few "n.d." are not, and
        nor are many different ages beside one word, such as "-", however often it occurs.
        """
        numbers = ~np.isnan(self.values)
        if not self.strays.any():
            return bool(numbers.any()) or not self.cells
        dressed = self.strays.copy()
        dressed[self.strays] = [
            _DRESSED.fullmatch(self.cells[index]) is not None for index in np.flatnonzero(dressed)
        ]
        if self.strays.sum() == 1 and numbers.sum() > _MOST_NUMBERED_CATEGORIES:
            return True
        numeric_count = counts[numbers | dressed].sum()
        word_count = counts[self.strays & ~dressed].sum()
        if numeric_count <= word_count:
            return False
        return bool(word_count <= max(1, numeric_count / 20) or has_fractions(self.values))


def has_fractions(values: Floats) -> bool:
    return bool((np.floor(values) < values).any())
