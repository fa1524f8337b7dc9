"""A file on its own, outside any catalogue: the file itself says what its columns are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from platform_plugins.datasets.arff import open_arff
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.decimal_mark import refuse_possible_thousands
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.labels import read_labels
from platform_plugins.datasets.sheet import Kind, Rows, Sheet
from platform_plugins.datasets.text import read_text
from platform_plugins.schema.checks import Leak, leaks, misreadings
from platform_plugins.schema.columns import Coded, Column, Table
from platform_plugins.schema.spelling import as_words, with_types
from platform_plugins.wording import shown, shown_all

SUFFIXES = (".arff", ".csv", ".tsv", ".txt")


def open_sheet(path: Path) -> Sheet:
    return (open_arff if path.suffix.lower() == ".arff" else open_delimited)(path, read_text(path))


def load_file(path: Path, target: str | None, drop_missing: bool) -> Dataset:
    sheet = open_sheet(path)
    target = target or sheet.names[-1]
    refuse_possible_thousands(sheet, sheet.names)
    kinds = {name: sheet.declared.get(name, Kind.UNDECLARED) for name in sheet.names}
    rows = sheet.read(kinds | {target: Kind.TEXT})
    rows.columns[target] = read_labels(rows, target)
    if drop_missing:
        rows.drop(rows.gaps(*rows.columns), "with missing values")
    labels = rows.take_labels(target)
    table = Table(list(rows.columns.values()), len(rows), list(rows.columns))
    for finding in leaks(table, labels.codes.astype(np.int32)):
        if finding.leak is Leak.IDENTIFIER and len(rows.columns) > 1:
            del rows.columns[finding.column]
            sheet.notes.append(f"Left out {shown(finding.column)} as an identifier")
        else:
            sheet.notes.append(f"The {finding}")
    with rows.locating_errors():
        features = {name: _feature(rows, name) for name in rows.columns}
        return replace(Dataset.learned(path.stem, features, target, labels), notes=sheet.notes)


def _feature(rows: Rows, name: str) -> Column:
    sheet, column = rows.sheet, rows.columns[name]
    if not isinstance(column, Coded):
        return column
    if name not in sheet.declared:
        sheet.notes += [f"The {doubt}" for doubt in misreadings(column, name, sheet.decimal)]
        return with_types(column)
    if undeclared := set(column.values) - sheet.declared_values.get(name, set(column.values)):
        strays = shown_all(sorted(undeclared))
        sheet.notes.append(f"Column {shown(name)} holds values that are not declared: {strays}")
    return as_words(replace(column, declared=True))
