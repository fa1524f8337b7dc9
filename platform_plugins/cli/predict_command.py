"""`platform-plugins predict`: labels and probabilities from a saved model, as CSV."""

import sys
from pathlib import Path

import click
import msgspec
import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.cli.outputs import refuse_overwriting
from platform_plugins.cli.terminal import show, tell
from platform_plugins.core.fitted import FittedModel
from platform_plugins.datasets import read_table
from platform_plugins.files import write_atomically
from platform_plugins.wording import csv_cell

_BOOLEANS = ["False", "True", "false", "true", "FALSE", "TRUE", "0", "1"]  # as programs write them
_BATCH_CELLS = 1 << 20


@click.command()
@click.argument("model", type=Path)
@click.argument("data", type=Path)
@click.option(
    "-o", "--output", type=Path, metavar="FILE", help="Where to write.  [default: standard output]"
)
def command(model: Path, data: Path, output: Path | None) -> None:
    """Predict labels and probabilities with a saved model.

    DATA is a CSV or ARFF file. Its columns are matched by name, and the label's may be absent.
    """
    from platform_plugins.storage.model_file import read

    if output:
        refuse_overwriting(output, model, data)
    saved = read(model).fitted
    content = _as_csv(saved, _samples(saved, data))
    if output:
        write_atomically(output, content)
    elif sys.stdout.isatty():
        show(content.decode(), nl=False)
    else:
        click.echo(content, nl=False)


def _samples(saved: FittedModel, path: Path) -> Floats:
    coded = {position: known.values for position, known in saved.schema.vocabularies.items()}
    flags = {position for position, values in coded.items() if _are_booleans(values)}
    names = {
        saved.schema.features[position]: _BOOLEANS if position in flags else list(map(str, values))
        for position, values in coded.items()
    }
    table = read_table(path, saved.schema.features, names)
    for note in table.notes:
        tell(f"Note: {note}")
    for position in flags:
        codes = table.X[position]
        codes[codes < len(_BOOLEANS)] %= 2
    return table.X


def _are_booleans(values: list[object]) -> bool:
    return values == [False, True] and isinstance(values[0], bool | np.bool_)


def _as_csv(saved: FittedModel, X: Floats) -> bytes:
    labels = list(map(str, saved.schema.classes))
    cells = list(map(_cell, labels))
    lines = [b",".join([_cell(saved.schema.target), *(_cell(f"P({label})") for label in labels)])]
    batch = _BATCH_CELLS // len(labels)
    for start in range(0, X.shape[1], batch):
        shares = saved.forest.probabilities(X[:, start : start + batch])
        # A JSON encoder writes the shortest exact decimals many times faster than `repr`.
        rows = msgspec.json.encode(shares.tolist())[2:-2].split(b"],[")
        best = shares.argmax(axis=1).tolist()
        lines += [cells[label] + b"," + row for label, row in zip(best, rows, strict=True)]
    return b"\n".join([*lines, b""])


def _cell(text: str) -> bytes:
    return csv_cell(text).encode(errors="backslashreplace")
