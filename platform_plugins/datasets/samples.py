"""A file to predict on. The model says which columns it needs, and what each of them holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.datasets.decimal_mark import refuse_possible_thousands
from platform_plugins.datasets.plain import open_sheet
from platform_plugins.datasets.sheet import Kind
from platform_plugins.datasets.text import AnyPath
from platform_plugins.schema.columns import Table
from platform_plugins.schema.schema import Schema
from platform_plugins.schema.vocabulary import Vocabulary
from platform_plugins.wording import shown, shown_all


@dataclass(frozen=True, eq=False)
class Samples:
    X: Floats  # features x rows, in the model's codes
    notes: list[str]  # what the user should be told


def read_samples(path: Path, schema: Schema) -> Samples:
    """Columns are matched by name. Any others, the label's included, may hold anything."""
    sheet = open_sheet(path)
    as_text = {*schema.vocabularies, *schema.dates, *schema.empty}
    kinds = {n: Kind.TEXT if p in as_text else Kind.NUMBER for p, n in enumerate(schema.features)}
    refuse_possible_thousands(sheet, [name for name in kinds if kinds[name] is Kind.NUMBER])
    rows = sheet.read(kinds)
    table = Table(list(rows.columns.values()), len(rows))
    with rows.locating_errors():
        X, unseen = np.asarray(schema.encode(table), np.float64), schema.unseen(table)
    notes = [f"Column {shown(name)} has new values: {shown_all(unseen[name])}" for name in unseen]
    return Samples(X, sheet.notes + notes)


def read_table(
    path: AnyPath, features: Sequence[str], categories: Mapping[str, Sequence[str]]
) -> Samples:
    """Read the columns that a model needs, given a data set's `features` and `categories`.

    A value that is not in `categories` gets a code after them, which equals nothing that the model
    has seen.
    """
    known = {p: Vocabulary(list(categories[n])) for p, n in enumerate(features) if n in categories}
    categorical = [name in categories for name in features]
    return read_samples(Path(path), Schema(list(features), categorical, "", np.empty(0), known))
