"""A table of a report, in a form that every output format can write."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self


@dataclass(frozen=True)
class Cell:
    text: str
    number: float | None = None  # in full, for a spreadsheet
    deviation: float | None = None
    strong: bool = False

    @property
    def spread(self) -> str:
        return "" if self.deviation is None else f"±{self.deviation:.3f}"


@dataclass(frozen=True)
class ReportTable:
    """The first column names the rows."""

    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    footer: list[list[Cell]] = field(default_factory=list)
    is_grid: bool = False  # with a column for each model, so it may be turned or split

    @property
    def has_deviations(self) -> bool:
        """Then its figures align on the left, which keeps the footer's means under the others."""
        return any(cell.deviation is not None for cell in self.rows[0])

    def widths(self) -> list[int]:
        """The characters that each column needs, if its heading wraps."""
        return [
            max(*map(len, title.split() or [""]), *(len(cell.text + cell.spread) for cell in cells))
            for title, *cells in zip(self.header, *self.rows, *self.footer, strict=True)
        ]

    def upright(self) -> Self:
        """A grid of data sets and models, turned if that puts its longer side down the page."""
        if len(self.header) - 1 <= max(len(self.rows), 5):
            return self
        names, *columns = zip(*self.rows, strict=True)
        rows = [[Cell(name), *cells] for name, cells in zip(self.header[1:], columns, strict=True)]
        return replace(self, header=["Model", *(cell.text for cell in names)], rows=rows, footer=[])

    def parts(self, width: int) -> Iterator[Self]:
        """Its columns dealt into tables of at most `width` characters, each with the row names."""
        widths = [2 + needed for needed in self.widths()]
        widths[0] = min(widths[0], width // 3)  # long names wrap
        columns = range(1, len(widths))
        for count in columns:  # as few parts as fit, of about the same size
            size = math.ceil(len(columns) / count)
            groups = [[0, *columns[start : start + size]] for start in range(0, len(columns), size)]
            if all(sum(widths[column] for column in group) <= width for group in groups):
                break
        for group in groups:
            yield self.keeping(group)

    def keeping(self, columns: list[int]) -> Self:
        return replace(
            self,
            header=[self.header[column] for column in columns],
            rows=[[row[column] for column in columns] for row in self.rows],
            footer=[[row[column] for column in columns] for row in self.footer],
        )

    def without_empty_columns(self) -> Self:
        columns = enumerate(zip(*self.rows, strict=True))
        return self.keeping([i for i, cells in columns if i == 0 or any(c.text for c in cells)])
