"""`platform-plugins predict`: labels and probabilities from a saved model, as CSV."""

import sys
from pathlib import Path

import click
import msgspec
import numpy as np

from platform_plugins.cli.terminal import show, tell
from platform_plugins.core.fitted import FittedModel
from platform_plugins.datasets.formats import opened
from platform_plugins.datasets.samples import Samples, read_samples
from platform_plugins.explain.reasons import reason_headings, strongest_reasons
from platform_plugins.files import refuse_overwriting, write_atomically
from platform_plugins.wording import csv_cell

_BATCH_CELLS = 1 << 20


@click.command()
@click.argument("model", type=Path)
@click.argument("data", type=Path)
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="Where to write.  [default: standard output]"
)
@click.option(
    "--keep", metavar="COLUMN", multiple=True, help="Copy a column to the output; repeatable."
)
@click.option(
    "--reasons",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Add the N features that push hardest for or against each prediction.",
)
def command(
    model: Path, data: Path, output: Path | None, keep: tuple[str, ...], reasons: int
) -> None:
    """Predict labels and probabilities with a saved model.

    DATA is a file, or - for standard input. Its columns are matched by name, and the label's may
    be absent.
    """
    from platform_plugins.storage.model_file import read

    if output:
        refuse_overwriting(output, model, data)
    saved = read(model).fitted
    with opened(data, saved.schema.features) as sheet:
        samples = read_samples(sheet, saved.schema, keep, _large_features(saved))
    for note in samples.notes:
        tell(f"Note: {note}")
    content = _as_csv(saved, samples, reasons)
    if output:
        write_atomically(output, content)
    elif sys.stdout.isatty():
        show(content.decode(), nl=False)
    else:
        click.echo(content, nl=False)


def _large_features(saved: FittedModel) -> set[int]:
    """Those that the model compares with hundreds or more."""
    nodes = saved.forest.nodes
    tested = nodes["feature"][(nodes["label"] < 0) & (np.abs(nodes["value"]) >= 100)]
    return set(saved.forest.sources[tested].tolist())


def _as_csv(saved: FittedModel, samples: Samples, reasons: int) -> bytes:
    labels, X = list(map(str, saved.schema.classes)), samples.X
    names = [*samples.kept, saved.schema.target, *(f"P({label})" for label in labels)]
    names += reason_headings(saved, reasons)
    label_cells = np.array(list(map(_cell, labels)), object)
    kept = [np.array([*map(_cell, c.values), b""], object)[c.codes] for c in samples.kept.values()]
    lines = [b",".join(map(_cell, names))]
    batch = _BATCH_CELLS // len(labels)
    for start in range(0, X.shape[1], batch):
        rows = slice(start, start + batch)
        shares = saved.forest.probabilities(X[:, rows])
        # A JSON encoder writes the shortest exact decimals many times faster than `repr`.
        numbers = msgspec.json.encode(shares.tolist())[2:-2].split(b"],[")
        columns = [*(cells[rows] for cells in kept), label_cells[shares.argmax(axis=1)], numbers]
        if reasons:
            columns.append(
                [
                    b",".join(map(_cell, row))
                    for row in strongest_reasons(saved, X[:, rows], reasons)
                ]
            )
        lines += map(b",".join, zip(*columns, strict=True))
    return b"\n".join([*lines, b""])


def _cell(text: str) -> bytes:
    return csv_cell(text).encode(errors="backslashreplace")
