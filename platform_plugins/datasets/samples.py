"""A file to predict on. The model says which columns it needs, and what each of them holds."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.datasets.formats import opened
from platform_plugins.datasets.sheet import Kind, Sheet, folded
from platform_plugins.datasets.text import AnyPath, FileError
from platform_plugins.schema.columns import Coded, Dates, Table
from platform_plugins.schema.schema import Schema
from platform_plugins.schema.vocabulary import Vocabulary
from platform_plugins.wording import shown, shown_all


@dataclass(frozen=True, eq=False)
class Samples:
    X: Floats  # features x rows, in the model's codes
    kept: dict[str, Coded]  # columns to copy, as text
    notes: list[str]  # what the user should be told


def read_samples(
    sheet: Sheet, schema: Schema, keep: Sequence[str], large: Collection[int]
) -> Samples:
    """Columns are matched by name. Any others, the label's included, may hold anything.

    `large` are the features that the model knows to reach a thousand, so that 5,200 is in doubt.
    """
    names = _matched(sheet, schema.features)
    if not sheet.has_header and schema.target:
        _check_positions(sheet, schema)
    # Without a model there are only names, which do not tell dates from numbers.
    kinds = dict.fromkeys(names, Kind.NUMBER if schema.target else Kind.UNDECLARED)
    kinds |= {name: Kind.DATE for name in names if sheet.declared.get(name) is Kind.DATE}
    kinds |= {names[p]: Kind.DATE for p in schema.dates}
    kinds |= {names[p]: Kind.TEXT for p in (*schema.vocabularies, *schema.empty)}
    rows = sheet.read(kinds, {names[position] for position in large})
    table = Table(list(rows.columns.values()), len(rows))
    if not schema.target:
        schema.dates = {p for p, column in enumerate(table.columns) if isinstance(column, Dates)}
    with rows.locating_errors():
        X, unseen = np.asarray(schema.encode(table), np.float64), schema.unseen(table)
    notes = [f"Column {shown(name)} has new values: {shown_all(unseen[name])}" for name in unseen]
    copied = sheet.read(dict.fromkeys(map(sheet.column, keep), Kind.TEXT)) if keep else None
    kept = {name: copied.text(name) for name in copied.columns} if copied else {}
    return Samples(X, kept, sheet.notes + notes)


def read_table(
    path: AnyPath, features: Sequence[str], categories: Mapping[str, Sequence[str]]
) -> Samples:
    """Read the columns that a model needs, given a data set's `features` and `categories`.

    A value that is not in `categories` gets a code after them, which equals nothing that the model
    has seen.
    """
    known = {p: Vocabulary(list(categories[n])) for p, n in enumerate(features) if n in categories}
    categorical = [name in categories for name in features]
    schema = Schema(list(features), categorical, "", np.empty(0), known)
    with opened(Path(path), features) as sheet:
        return read_samples(sheet, schema, (), range(len(features)) if sheet.decimal == "," else ())


def _check_positions(sheet: Sheet, schema: Schema) -> None:
    """Without names, one more column in front would shift all the others unnoticed."""
    *_, last = sheet.names
    if last in schema.features:
        return
    if last == schema.target:
        labels = sheet.read({last: Kind.TEXT}).text(last).values
        if not labels or any(schema.class_vocabulary.find(label) is not None for label in labels):
            return
    raise FileError(
        f"has no header, and its last column, {shown(last)}, holds neither a feature nor the"
        f" classes; give it the training file's columns, or a header that names"
        f" {shown_all(schema.features)}"
    )


def _matched(sheet: Sheet, features: list[str]) -> list[str]:
    """Each feature's column. HEIGHT is height, if no other column or feature is."""
    present, needed = set(sheet.names), set(features)
    spare: dict[str, list[str]] = {}
    for name in present - needed:
        spare.setdefault(folded(name), []).append(name)
    names = []
    for feature in features:
        alike = [] if feature in present else spare.pop(folded(feature), [])
        names.append(alike[0] if len(alike) == 1 else feature)
    if not (sheet.has_header or present.intersection(names)):
        raise FileError(f"has no header; add one that names {shown_all(features)}")
    return names
