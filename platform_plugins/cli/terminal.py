"""Messages, tables and progress, in which users' text stays text."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from platform_plugins.wording import printable

_UNLIMITED_WIDTH = 100_000


def show(message: str, **style: Any) -> None:
    click.secho(_printable_lines(message), **style)


def tell(message: str) -> None:
    """On standard error, which leaves standard output to the results."""
    show(message, err=True)


def warn(message: str) -> None:
    tell(f"Warning: {message}")


def explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error) or "out of memory"


def score_text(mean: float | None, deviation: float | None) -> str:
    if mean is None:
        return "undefined"
    return f"{mean:.4f}" if deviation is None else f"{mean:.4f} ± {deviation:.4f}"


def print_table(
    title: str, headings: Sequence[str], rows: Iterable[Sequence[str]], numeric: Collection[int]
) -> None:
    """`numeric` holds the positions of the columns to align on the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for position, heading in enumerate(headings):
        table.add_column(
            Text(heading),
            justify="right" if position in numeric else "left",
            no_wrap=position in numeric,
            overflow="fold",
        )
    for row in rows:
        table.add_row(*(Text(_printable_lines(cell)) for cell in row))
    show(title, bold=True)
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH)
    with console.capture() as captured:
        console.print(table)
    click.echo("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


@contextmanager
def progress(done: int, total: int, quiet: bool) -> Iterator[Callable[[str | None], None]]:
    """A step counter: a bar on a terminal, and elsewhere a line for each step that has a text."""
    if quiet or not sys.stderr.isatty():

        def log(milestone: str | None) -> None:
            nonlocal done
            done += 1
            if milestone and not quiet:
                tell(f"[{done}/{total} folds] {milestone}")

        yield log
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Folds", total=total, completed=done)
        yield lambda milestone: bar.advance(task)


def _printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))
