"""Cutting text into columns with Arrow's reader. Python's finds the line of a mistake."""

import csv
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from platform_plugins.datasets.text import file_error
from platform_plugins.schema.arrow import from_arrow
from platform_plugins.schema.columns import Coded, Column
from platform_plugins.schema.spelling import MISSING_MARKS, number, recoded

UNCLOSED = "a cell opens with a quote, but does not end with one"
_BLANKS = bytes([*range(2, 10), *range(11, 33)])
_BLOCK_BYTES = 1 << 20
_BLOCK_BYTES_PER_COLUMN = 1 << 12  # Arrow pays for every column again in every block


class Record(NamedTuple):
    line: int  # the first of those that it takes up
    cells: list[str]


def records(
    text: str, separator: str, first_line: int = 1, quoted: bool = True
) -> Iterator[Record]:
    """The rows that are not empty lines."""
    csv.field_size_limit(2**31 - 1)
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, quotechar='"' if quoted else None)
    line = first_line
    for cells in reader:
        if cells:
            yield Record(line, cells)
        line = first_line + reader.line_num


def squeezed(text: str, besides_blanks: str, separator: str) -> str:
    """With one `separator` for each run of blanks between two cells."""
    one, blanks = separator.encode(), _BLANKS + besides_blanks.encode()
    rows = f"\n{text}\n".encode().translate(bytes.maketrans(blanks, one * len(blanks)))
    while one + one in rows:
        rows = rows.replace(one + one, one)
    return rows.replace(b"\n" + one, b"\n").replace(one + b"\n", b"\n")[1:-1].decode()


def plain_value(cell: str) -> str | None:
    return None if (text := cell.strip()) in ("", "?") else text


@dataclass(frozen=True)
class Cells:
    """Rows of `width` cells. Empty lines are no rows."""

    path: Path
    text: str
    first_line: int
    width: int
    separator: str
    decimal: str = "."
    value: Callable[[str], str | None] = plain_value  # of a cell; None is missing
    quoted: bool = True  # whether double quotes enclose cells, as in CSV
    bare_gaps: bool = False  # whether NA without quotes is missing even among words

    def records(self) -> Iterator[Record]:
        return records(self.text, self.separator, self.first_line, self.quoted)

    def line(self, row: int) -> int:
        return next(islice(self.records(), row, None)).line

    def cut(self, positions: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        first = next(self.records(), None)
        if first is None:
            raise file_error(self.path, "has no rows of data")
        words = {p for p, cell in enumerate(first.cells) if number(cell, self.decimal) is None}
        columns = self._read(positions, words.union(as_text))
        # Arrow takes a column of gaps for no kind at all, and has its own ideas of dates.
        if others := [position for position in positions if position not in columns]:
            columns |= self._read(others, others)
        return columns

    def _read(self, positions: Collection[int], as_text: Collection[int]) -> dict[int, Column]:
        import pyarrow as pa
        from pyarrow import csv as arrow

        words = pa.dictionary(pa.int32(), pa.string())
        converting = arrow.ConvertOptions(
            check_utf8=False,
            include_columns=list(map(str, positions)),
            column_types=dict.fromkeys(map(str, as_text), words),
            null_values=[*MISSING_MARKS, *(f" {mark}" for mark in MISSING_MARKS)],
            strings_can_be_null=self.bare_gaps,
            quoted_strings_can_be_null=not self.bare_gaps,
            true_values=[],
            false_values=[],
            decimal_point=self.decimal,
        )
        columns = {}
        for position, chunks in zip(positions, self._table(converting).columns, strict=True):
            if chunks.type in (words, pa.float64(), pa.int64()):
                column = from_arrow(chunks)
                columns[position] = self._values(column) if chunks.type == words else column
        return columns

    def _table(self, converting: Any) -> Any:
        import pyarrow as pa
        from pyarrow import csv as arrow

        content = f"\n{self.text}\n".encode()  # so that no cell is taken for a byte-order mark
        quoted = self.quoted and '"' in self.text
        parsing = arrow.ParseOptions(
            delimiter=self.separator, quote_char=quoted and '"', newlines_in_values=quoted
        )
        names = list(map(str, range(self.width)))
        block = max(_BLOCK_BYTES, _BLOCK_BYTES_PER_COLUMN * self.width)
        for size in block, len(content):  # a row must fit in one block
            reading = arrow.ReadOptions(
                use_threads=False, block_size=min(size, 2**31 - 1), column_names=names
            )
            try:
                table = arrow.read_csv(pa.BufferReader(content), reading, parsing, converting)
            except pa.ArrowInvalid as error:
                problem = str(error)
                self._refuse_unclosed_quotes()
                self._refuse_ragged_rows()
            else:
                if quoted and table.num_rows < self.text.strip("\n").count("\n") + 1:
                    self._refuse_unclosed_quotes()
                return table
        raise file_error(self.path, problem)

    def _values(self, column: Any) -> Coded:
        return recoded(Coded(column.codes, []), list(map(self.value, column.values)))

    def _refuse_unclosed_quotes(self) -> None:
        """Arrow would read on to the next quote, and make one cell of all the rows between."""
        edge = f"{re.escape(self.separator)}\n"
        closed = rf'(?:[^"]++|(?<![^{edge}])"(?:[^"]++|"")*+" *+(?![^{edge}])|(?<=[^{edge}])")*+'
        if self.quoted and (sound := re.match(closed, self.text)) and sound.end() < len(self.text):
            line = self.first_line + self.text.count("\n", 0, sound.end())
            raise file_error(self.path, UNCLOSED, line)

    def _refuse_ragged_rows(self) -> None:
        for line, cells in self.records():
            if len(cells) != self.width:
                how = f" separated by {self.separator!r}" if self.separator.isprintable() else ""
                problem = f"expected {self.width} cells{how}, but the row has {len(cells)}"
                raise file_error(self.path, problem, line)
