"""Rows of text with named columns, and the single path from there to numbers."""

import enum
import io
import warnings
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import compress, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.datasets.numerals import MISSING_MARKS, Numerals, is_missing, is_number
from platform_plugins.datasets.quoting import restored
from platform_plugins.datasets.table import (
    Indices,
    Mask,
    Table,
    check_limit,
    dropped_note,
    translated,
)
from platform_plugins.datasets.text import file_error, shown, suggestion

if TYPE_CHECKING:
    pass

_WIDEST_READ_IN_CHUNKS = 1_000  # pandas pays for every column again in every chunk of rows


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

    def dropping(self, incomplete: Mask) -> Self:
        if not incomplete.any():
            return self
        if incomplete.all():
            raise file_error(self.path, "no row is left once those with missing values are dropped")
        return replace(
            self,
            rows=list(compress(self.rows, ~incomplete)),
            lines=self.lines[~incomplete],
            notes=[*self.notes, dropped_note(self.lines[incomplete])],
        )

    def parse(self, kinds: Mapping[str, Kind]) -> Table:
        """The columns in `kinds`, in that order; categories are coded by first appearance."""
        self._check_shape()
        self.require(kinds)
        position = {name: index for index, name in enumerate(self.header)}
        X = np.empty((len(kinds), len(self.rows)))
        table = Table(self.path, list(kinds), X, {}, self.lines, list(self.notes))
        columns = self._columns({position[name]: kind for name, kind in kinds.items()})
        for values, (name, kind) in zip(X, kinds.items(), strict=True):
            cells = columns.pop(position[name])
            values[:] = (
                self._from_text(table, name, kind, cells) if cells.dtype == object else cells
            )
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

    def _columns(self, kinds: Mapping[int, Kind]) -> dict[int, Any]:
        """An array per position: of numbers if pandas can read them all, else of strings."""
        first_row = [cell.strip() for cell in self.rows[0].split(self.separator)]
        text = {
            position
            for position, kind in kinds.items()
            if kind is Kind.TEXT
            or not (is_number(first_row[position], self.decimal) or is_missing(first_row[position]))
        }
        content = "\n".join(["", *self.rows, ""]).encode()
        columns = self._read(content, kinds.keys(), text)
        # "NA" may be a category after all in a column that is not all numbers, and pandas has
        # turned words such as "true" into values, so those columns are read again as text.
        again = {
            position
            for position in kinds.keys() - text
            if columns[position].dtype.kind not in "iuf" or _is_all_missing(columns[position])
        }
        return columns | self._read(content, again, again) if again else columns

    def _read(self, content: bytes, positions: Collection[int], text: set[int]) -> dict[int, Any]:
        import pandas as pd

        marks = set(MISSING_MARKS)
        options: dict[str, Any] = {}
        if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
            options["float_precision"] = "round_trip"  # the default was off in the last digit
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(content),
                sep=self.separator,
                decimal=self.decimal,
                quoting=3,  # csv.QUOTE_NONE
                lineterminator="\n",
                skipinitialspace=True,
                skiprows=1,
                skip_blank_lines=False,
                header=None,
                usecols=None if len(positions) == len(self.header) else sorted(positions),
                dtype=dict.fromkeys(text, object) or None,
                keep_default_na=False,
                na_values={position: marks for position in positions if position not in text},
                low_memory=len(self.header) <= _WIDEST_READ_IN_CHUNKS,
                **options,
            )
        return {int(str(position)): column.to_numpy() for position, column in frame.items()}

    def _from_text(self, table: Table, name: str, kind: Kind, cells: Any) -> Floats:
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

    def _coded(self, cells: Any) -> tuple[Floats, list[str]]:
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


def check_header(path: Path, names: list[str], line: int | None = None) -> None:
    check_limit(path, len(names) - 1, limits.MAX_FEATURES, "features")
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise file_error(path, f"{count} columns are named {shown(name)}", line)


def count_in(rows: list[str], character: str) -> Indices:
    return np.fromiter(map(str.count, rows, repeat(character)), np.intp, len(rows))


def filled_rows(rows: list[str], lines: Indices, separator: str) -> tuple[list[str], Indices]:
    """Without the rows that hold only blanks and separators."""
    contents = map(str.lstrip, rows, repeat(f"{separator} \t\xa0\x1a"))
    filled = np.fromiter(map(bool, contents), np.bool_, len(rows))
    return list(compress(rows, filled.tolist())), lines[filled]


def _is_all_missing(numbers: Floats) -> bool:
    return bool(numbers[0] != numbers[0] and np.isnan(numbers).all())
