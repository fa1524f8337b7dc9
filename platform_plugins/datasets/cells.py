"""Cutting text into columns with Arrow's reader. Python's finds the line of a mistake."""

import csv
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from platform_plugins.datasets.text import FileError
from platform_plugins.schema.arrow import from_arrow
from platform_plugins.schema.columns import Coded, Column
from platform_plugins.schema.spelling import MISSING_MARKS, number, recoded

UNCLOSED = "a cell opens with a quote, but does not end with one"
_BLANKS = bytes([*range(2, 10), *range(11, 33)])
_GAPS = [pad + mark for mark in (*MISSING_MARKS, "n/a", "na") for pad in ("", " ")]
_FITS_A_FLOAT = re.compile(r"[.,]|^\D*+\d{1,9}\b")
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
    rows = text.encode().translate(bytes.maketrans(blanks, one * len(blanks)))
    while one + one in rows:
        rows = rows.replace(one + one, one)
    return rows.replace(b"\n" + one, b"\n").replace(one + b"\n", b"\n").strip(one).decode()


def plain_value(cell: str) -> str | None:
    return None if (text := cell.strip()) in ("", "?") else text


@dataclass(frozen=True)
class Cells:
    """Rows of `width` cells. Empty lines are no rows."""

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
        import pyarrow as pa

        first = next(self.records(), None)
        if first is None:
            raise FileError("has no rows of data")
        text = pa.dictionary(pa.int32(), pa.string())
        words = {p: text for p, c in enumerate(first.cells) if number(c, self.decimal) is None}
        words |= dict.fromkeys(as_text, text)
        # Left to itself Arrow is slower, but keeps long whole numbers exact, and tells a column
        # that has no number at all, whose NA or None may be a category.
        floats = {p: pa.float64() for p, c in enumerate(first.cells) if _FITS_A_FLOAT.search(c)}
        try:
            columns = self._read(positions, floats | words, _BLOCK_BYTES)
        except pa.ArrowInvalid:
            columns = self._read_warily(positions, words)
        if others := [position for position in positions if position not in columns]:
            columns |= self._read_warily(others, dict.fromkeys(others, text))
        return columns

    def _read_warily(self, positions: Collection[int], types: dict[int, Any]) -> dict[int, Column]:
        import pyarrow as pa

        for block in _BLOCK_BYTES, 4 * len(self.text):  # a row must fit in one block
            try:
                return self._read(positions, types, block)
            except pa.ArrowInvalid as error:
                problem = str(error)
                self._refuse_unclosed_quotes()
                self._refuse_ragged_rows()
        raise FileError(problem)

    def _read(
        self, positions: Collection[int], types: dict[int, Any], block: int
    ) -> dict[int, Column]:
        """Those of the columns that come out as numbers, or as the text that `types` asks for."""
        import pyarrow as pa
        from pyarrow import csv as arrow

        quoted = self.quoted and '"' in self.text
        table = arrow.read_csv(
            pa.BufferReader(self.text.encode()),
            arrow.ReadOptions(
                use_threads=False,
                block_size=min(max(block, _BLOCK_BYTES_PER_COLUMN * self.width), 2**31 - 1),
                column_names=list(map(str, range(self.width))),
            ),
            arrow.ParseOptions(
                delimiter=self.separator, quote_char=quoted and '"', newlines_in_values=quoted
            ),
            arrow.ConvertOptions(
                check_utf8=False,
                include_columns=list(map(str, positions)),
                column_types={str(position): kind for position, kind in types.items()},
                null_values=_GAPS,
                strings_can_be_null=self.bare_gaps,
                quoted_strings_can_be_null=not self.bare_gaps,
                decimal_point=self.decimal,
            ),
        )
        columns = {
            position: from_arrow(chunks)
            for position, chunks in zip(positions, table.columns, strict=True)
            if position in types or chunks.type in (pa.float64(), pa.int64())
        }
        texts = {p: c for p, c in columns.items() if isinstance(c, Coded) and p in types}
        if quoted and self._may_hide_rows(texts.values(), table.num_rows, len(columns)):
            self._refuse_unclosed_quotes()
        for position, column in texts.items():
            values = list(map(self.value, column.values))
            columns[position] = recoded(Coded(column.codes, []), values)
        return columns

    def _may_hide_rows(self, texts: Iterable[Coded], rows: int, columns_seen: int) -> bool:
        """Whether a cell may be a stray quote's work: it ends the file, or holds a whole row."""
        if columns_seen < self.width:
            return rows < self.text.strip("\n").count("\n") + 1
        broken = (cell for column in texts for cell in column.values if "\n" in cell)
        return any(
            self.text.endswith(c) or c.count(self.separator) >= self.width - 1 for c in broken
        )

    def _refuse_unclosed_quotes(self) -> None:
        """Arrow would read on to the next quote, and make one cell of all the rows between."""
        edge = f"{re.escape(self.separator)}\n"
        closed = rf'(?:[^"]++|(?<![^{edge}])"(?:[^"]++|"")*+" *+(?![^{edge}])|(?<=[^{edge}])")*+'
        if self.quoted and (sound := re.match(closed, self.text)) and sound.end() < len(self.text):
            line = self.first_line + self.text.count("\n", 0, sound.end())
            raise FileError(UNCLOSED, line)

    def _refuse_ragged_rows(self) -> None:
        for line, cells in self.records():
            if len(cells) != self.width:
                how = f" separated by {self.separator!r}" if self.quoted else ""
                problem = f"expected {self.width} cells{how}, but the row has {len(cells)}"
                raise FileError(problem, line)
