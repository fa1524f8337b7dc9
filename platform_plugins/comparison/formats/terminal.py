"""The comparison on a terminal. Everything is `Text`, so no name is read as markup."""

import os

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table as Grid
from rich.text import Text

from platform_plugins.comparison import tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.layout import ReportTable

_UNLIMITED_WIDTH = 100_000


def render(comparison: Comparison) -> str:
    """Fitted to the terminal or to COLUMNS; otherwise no line is broken."""
    console = Console()
    if not (console.is_terminal or "COLUMNS" in os.environ):
        console.width = _UNLIMITED_WIDTH
    blocks: list[Text | Grid] = [
        Text.assemble((verdict.title(comparison), "bold"), "\n", verdict.method(comparison))
    ]
    blocks += map(_grid, tables.scores(comparison).upright().parts(console.width))
    ranking = tables.ranking(comparison, bayesian=False)
    for table in (*tables.lone_classes(comparison), tables.costs(comparison), ranking):
        blocks += [*map(_grid, table.parts(console.width)), Text(table.caption, "dim")]
    blocks += map(Text, verdict.verdict(comparison))
    blocks += (Text(f"Note: {note}", "yellow") for note in comparison.notes)
    with console.capture() as captured:
        for block in blocks:
            console.print(block)
            console.line()
    return "".join(f"{line.rstrip()}\n" for line in captured.get().rstrip().splitlines())


def _grid(table: ReportTable) -> Grid:
    grid = Grid(box=box.HORIZONTALS, show_edge=False, pad_edge=False, collapse_padding=True)
    grid.add_column(Text(table.header[0]), overflow="fold")
    side: JustifyMethod = "left" if table.has_deviations else "right"
    for title, width in zip(table.header[1:], table.widths()[1:], strict=True):
        grid.add_column(Text(title), justify=side, overflow="fold", width=width)
    for rows in (table.rows, table.footer):
        for row in rows:
            grid.add_row(
                *(Text.assemble((c.text, "bold" * c.strong), (c.spread, "dim")) for c in row)
            )
        grid.add_section()
    return grid
