"""Rows of text with named columns, and the single path from there to numbers."""

import enum
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, repeat
from pathlib import Path
from typing import Self

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.datasets.cells import Cells, Strings
from platform_plugins.datasets.numerals import Numerals
from platform_plugins.datasets.quoting import restored
from platform_plugins.datasets.table import (
    Indices,
    Mask,
    Table,
    check_limit,
    note_on_dropping,
    translated,
)
from platform_plugins.datasets.text import file_error
from platform_plugins.wording import shown, suggestion

_BLANKS = " \t\v\f\xa0\x1a"  # the last one ends files from DOS


class Kind(enum.Enum):
    TEXT = enum.auto()
    NUMBER = enum.auto()
    NUMBER_OR_MISSING = enum.auto()  # whatever is not a number is missing
    UNDECLARED = enum.auto()  # the cells decide


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    header: list[str]  # one name per cell of a row; "" for a column that holds nothing
    rows: list[str]  # unquoted, and none is blank
    lines: Indices  # where each row is in the file, from 1
    separator: str = ","
    decimal: str = "."
    missing_words: Collection[str] = ("", "?")  # what is missing in a column of text
    declared: Mapping[str, Kind] = field(default_factory=dict)
    declared_values: Mapping[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def names(self) -> list[str]:
        return [name for name in self.header if name]

    def require(self, names: Collection[str]) -> None:
        present = set(self.names)
        for name in names:
            if name not in present:
                problem = f"has no column {shown(name)}; {suggestion(name, self.names)}"
                raise file_error(self.path, problem)

    def ragged(self) -> Mask:
        ragged: Mask = count_in(self.rows, self.separator) != len(self.header) - 1
        return ragged

    def dropping(self, dropped: Mask, why: str) -> Self:
        if not dropped.any():
            return self
        note = note_on_dropping(self.path, self.lines, dropped, why)
        return replace(
            self,
            rows=list(compress(self.rows, ~dropped)),
            lines=self.lines[~dropped],
            notes=[*self.notes, note],
        )

    def parse(self, kinds: Mapping[str, Kind]) -> Table:
        """The columns in `kinds`, in that order; categories are coded by first appearance."""
        self._check_shape()
        self.require(kinds)
        position = {name: index for index, name in enumerate(self.header)}
        cells = Cells(self.rows, self.separator, self.decimal)
        numbers = cells.numbers([position[name] for name in kinds if kinds[name] is not Kind.TEXT])
        text = cells.text([position[name] for name in kinds if position[name] not in numbers])
        X = np.empty((len(kinds), len(self.rows)))
        table = Table(self.path, list(kinds), X, {}, self.lines, list(self.notes))
        for values, (name, kind) in zip(X, kinds.items(), strict=True):
            if position[name] in numbers:
                values[:] = numbers[position[name]]
            else:
                values[:] = self._from_text(table, name, kind, text[position[name]])
        infinite = np.isinf(X)
        if infinite.any():
            column = int(infinite.any(axis=1).argmax())
            problem = f"column {shown(table.names[column])} holds an infinite number"
            raise table.error(problem, infinite[column])
        return table

    def _check_shape(self) -> None:
        if not self.rows:
            raise file_error(self.path, "has no rows of data")
        check_limit(self.path, len(self.rows), limits.MAX_ROWS, "rows")
        ragged = self.ragged()
        if ragged.any():
            row = int(ragged.argmax())
            cells = self.rows[row].count(self.separator) + 1
            problem = (
                f"expected {len(self.header)} cells separated by {self.separator!r},"
                f" but the row has {cells}"
            )
            raise file_error(self.path, problem, int(self.lines[row]))

    def _from_text(self, table: Table, name: str, kind: Kind, cells: Strings) -> Floats:
        """One column's values; its categories and notes are added to `table`."""
        codes, distinct = self._coded(cells)
        if kind is not Kind.TEXT:
            numerals = Numerals.of(distinct, self.decimal)
            counts = np.bincount(codes[~np.isnan(codes)].astype(np.intp))
            if kind is not Kind.UNDECLARED or numerals.are_meant_as_numbers(counts):
                if numerals.strays.any() and kind is not Kind.NUMBER_OR_MISSING:
                    stray = int(numerals.strays.argmax())
                    raise table.error(self._stray(name, distinct[stray], kind), codes == stray)
                return translated(codes, numerals.values)
            if not np.isnan(numerals.values).all():
                table.notes.append(
                    f"Column {shown(name)} is read as categories, for besides numbers it holds"
                    f" {shown(distinct[numerals.strays.argmax()])}"
                )
        check_limit(self.path, len(distinct), limits.MAX_CATEGORIES, f"values of {shown(name)}")
        table.categories[name] = distinct
        return codes

    def _coded(self, cells: Strings) -> tuple[Floats, list[str]]:
        import pandas as pd

        raw_codes, spellings = pd.factorize(cells)
        code_of: dict[str, int] = {}
        codes = [
            np.nan
            if spelling.strip() in self.missing_words
            else code_of.setdefault(restored(spelling, self.separator), len(code_of))
            for spelling in spellings
        ]
        return np.array(codes, dtype=np.float64)[raw_codes], list(code_of)

    def _stray(self, name: str, cell: str, kind: Kind) -> str:
        remedy = f"write it plainly, as in -1234{self.decimal}5, or as ? if it is missing"
        if kind is Kind.UNDECLARED:
            remedy += " (to make such values categories, declare them in an ARFF file)"
        return f"column {shown(name)} is numeric, but holds {shown(cell)}; {remedy}"


def check_header(path: Path, names: list[str], line: int) -> None:
    if not any(names):
        raise file_error(path, "the header names no column", line)
    check_limit(path, len(names) - 1, limits.MAX_FEATURES, "features")
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise file_error(path, f"{count} columns are named {shown(name)}", line)


def count_in(rows: list[str], character: str) -> Indices:
    return np.fromiter(map(str.count, rows, repeat(character)), np.intp, len(rows))


def filled_rows(rows: list[str], lines: Indices, separator: str) -> tuple[list[str], Indices]:
    """Without the rows that hold only blanks and separators."""
    contents = map(str.lstrip, rows, repeat(separator + _BLANKS))
    filled = np.fromiter(map(bool, contents), np.bool_, len(rows))
    return list(compress(rows, filled.tolist())), lines[filled]
