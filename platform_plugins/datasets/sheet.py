"""What every format becomes: named columns, which are typed when they are asked for."""

import enum
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from platform_plugins import limits
from platform_plugins.arrays import Numbers
from platform_plugins.datasets.text import FileError
from platform_plugins.schema import moments
from platform_plugins.schema.columns import Coded, Column, Dates
from platform_plugins.schema.spelling import CellError, as_dates, as_numbers, recoded, typed
from platform_plugins.wording import shown, suggestion

Mask: TypeAlias = NDArray[np.bool_]

THOUSANDS = r"[1-9]\d{{0,2}}{}\d{{3}}"  # a number whose mark may set off thousands


class Kind(enum.Enum):
    TEXT = enum.auto()
    NUMBER = enum.auto()
    DATE = enum.auto()
    UNDECLARED = enum.auto()  # the cells decide


class Source(Protocol):
    def cut(self, positions: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        """Those `as_text` must be text. The others may be, too."""

    def line(self, row: int) -> int | None:
        """Where the row is in the file, from 1, if the file has lines."""


@dataclass(eq=False)
class Sheet:
    header: list[str]  # one name for each cell of a row; "" for a column that holds nothing
    source: Source
    decimal: str = "."
    may_have_thousands: bool = False  # whether nothing shows that 1.250 has decimals
    declared: Mapping[str, Kind] = field(default_factory=dict)
    declared_values: Mapping[str, set[str]] = field(default_factory=dict)
    date_layouts: Mapping[str, str] = field(default_factory=dict)  # as strptime takes them
    has_header: bool = True
    marks_its_gaps: bool = True  # whether a gap can be told from the word NA
    # The columns that the file itself calls its classes, no features, or the rows' weights.
    classes: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    weights: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the user should be told

    @property
    def names(self) -> list[str]:
        return [name for name in self.header if name]

    def column(self, given: str) -> str:
        """The name of the column that an option gives by name, or by its number from 1."""
        by_number = {str(number): name for number, name in enumerate(self.header, 1) if name}
        by_name = {normalize("NFC", name): name for name in self.names}
        name = (by_number | by_name).get(normalize("NFC", given), given)
        self.require([name])
        return name

    def require(self, names: Collection[str]) -> None:
        present = set(self.names)
        for name in names:
            if name not in present:
                raise FileError(f"has no column {shown(name)}; {suggestion(name, self.names)}")

    def read(self, kinds: Mapping[str, Kind], large: Collection[str] = ()) -> "Rows":
        """The columns in `kinds`, in that order. `large` are known to reach a thousand."""
        self.require(kinds)
        self.refuse_possible_thousands([n for n in kinds if kinds[n] is not Kind.TEXT], large)
        place = {name: position for position, name in enumerate(self.header) if name in kinds}
        as_text = {place[name] for name, kind in kinds.items() if kind in (Kind.TEXT, Kind.DATE)}
        cut = self.source.cut(list(place.values()), as_text)
        columns = {name: cut[place[name]] for name in kinds}
        rows = Rows(self, columns, kinds, np.arange(len(cells_of(next(iter(columns.values()))))))
        if not len(rows):
            raise FileError("has no rows of data")
        limits.check_limit(len(rows), limits.MAX_ROWS, "rows")
        with rows.locating_errors():
            for name, column in columns.items():
                if isinstance(column, Coded):
                    columns[name] = self._typed(column, name, kinds[name])
        return rows

    def refuse_possible_thousands(self, names: list[str], large: Collection[str] = ()) -> None:
        """Beside 950, or in a `large` column, 1.250 may well be more than a thousand."""
        if not (self.may_have_thousands and names):
            return
        grouped = re.compile(rf"[+-]?{THOUSANDS.format(re.escape(self.decimal))}")
        rows = self.read(dict.fromkeys(names, Kind.TEXT))
        for name in names:
            cells = rows.text(name).values
            if (cell := next(filter(grouped.fullmatch, cells), None)) and (
                name in large or any(re.fullmatch(r"[+-]?[1-9]\d{0,2}", other) for other in cells)
            ):
                problem = (
                    f"{shown(cell)} in column {shown(name)} may have thousands or decimals; save"
                    f" the numbers without grouping or, if it has decimals, write {cell}0"
                )
                raise rows.error(problem, rows.text(name).codes == cells.index(cell))

    def _typed(self, text: Coded, name: str, kind: Kind) -> Column:
        if kind is Kind.NUMBER:
            return as_numbers(text, name, self.decimal)
        if kind is Kind.DATE:
            if layout := self.date_layouts.get(name):
                text = recoded(text, [moments.parsed(cell, layout) or cell for cell in text.values])
            return as_dates(text, name)
        text.declared = self.declared.get(name) is Kind.TEXT
        return text if kind is Kind.TEXT else typed(text, self.decimal)


@dataclass(eq=False)
class Rows:
    """Those of a sheet's rows that are still in use."""

    sheet: Sheet
    columns: dict[str, Column]
    kinds: Mapping[str, Kind]
    places: NDArray[np.intp]  # among all the sheet's rows

    def __len__(self) -> int:
        return len(self.places)

    def line(self, row: int | None) -> int | None:
        return None if row is None else self.sheet.source.line(int(self.places[row]))

    def error(self, problem: str, rows: Mask) -> FileError:
        """An error about the first of `rows`."""
        return FileError(problem, self.line(int(rows.argmax())))

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            raise FileError(str(error), self.line(error.row)) from None

    def text(self, name: str) -> Coded:
        """A column that was read as text."""
        column = self.columns[name]
        assert isinstance(column, Coded)
        return column

    def take_labels(self, target: str) -> Coded:
        """Take the column of classes out, which leaves the features."""
        if len(self.columns) == 1:
            raise FileError(
                f"has only the column {shown(target)} to use; a class and a feature are needed"
            )
        if (unlabelled := self.gaps(target)).any():
            raise self.error(
                f"the row has no label in column {shown(target)}; fill it in, choose another"
                " class column, or leave out incomplete rows with --drop-missing",
                unlabelled,
            )
        labels = self.text(target)
        limits.check_limit(len(labels.values), limits.MAX_CLASSES, "classes")
        del self.columns[target]
        return labels

    def gaps(self, *names: str) -> Mask:
        """The rows that lack a value in any of these columns."""
        found = np.zeros(len(self), np.bool_)
        for column in map(self.columns.__getitem__, names):
            found |= column.codes < 0 if isinstance(column, Coded) else np.isnan(cells_of(column))
        return found

    def drop(self, dropped: Mask, why: str) -> None:
        """Leave no trace of these rows but a note."""
        if not dropped.any():
            return
        line = self.line(int(dropped.argmax()))
        self.sheet.notes.append(note_on_dropping(dropped, why, line))
        self.places = self.places[~dropped]
        for name, column in self.columns.items():
            cells = cells_of(column)[~dropped]
            if isinstance(column, Coded):
                left = Coded(cells, column.distinct, column.declared).by_appearance()
                # A row of totals or units may have been all that kept a column from being numeric.
                is_open = self.kinds[name] is Kind.UNDECLARED
                self.columns[name] = typed(left, self.sheet.decimal) if is_open else left
            else:
                self.columns[name] = Dates(cells) if isinstance(column, Dates) else cells


def folded(name: str) -> str:
    """What a name has in common with its other spellings."""
    return normalize("NFKC", name.strip()).casefold()


def cells_of(column: Column) -> Numbers:
    if isinstance(column, Coded):
        return column.codes
    return column.seconds if isinstance(column, Dates) else column


def note_on_dropping(dropped: Mask, why: str, first_line: int | None) -> str:
    """Refuses to drop every row."""
    if dropped.all():
        raise FileError(f"no row is left once those {why} are dropped")
    first = f", the first on line {first_line}" if first_line else ""
    return f"Dropped {dropped.sum():,} of {len(dropped):,} rows {why}{first}"


def check_header(names: list[str], line: int | None) -> None:
    if not any(names):
        raise FileError("the header names no column", line)
    limits.check_limit(len(names) - 1, limits.MAX_FEATURES, "features")
    for name, count in Counter(filter(None, names)).most_common(1):
        if count > 1:
            raise FileError(f"{count} columns are named {shown(name)}", line)
