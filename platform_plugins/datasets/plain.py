"""A file on its own, outside any catalogue: the file itself says what is numeric."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.datasets.arff import open_arff
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.identifiers import are_nearly_unique, identifiers
from platform_plugins.datasets.numerals import Numerals, has_fractions, is_missing, is_number
from platform_plugins.datasets.sheet import Kind, Sheet
from platform_plugins.datasets.table import Table, translated
from platform_plugins.datasets.text import AnyPath, file_error
from platform_plugins.wording import shown, shown_all

SUFFIXES = (".arff", ".csv", ".tsv", ".txt")
_USUAL_TARGETS = ("class", "label", "target", "clase", "classe", "klasse")


def load_file(path: Path, target: str | None, drop_missing: bool) -> Dataset:
    sheet = _open(path)
    notes = []
    if target is None:
        target = sheet.names[-1]
        likely = [name for name in sheet.names if name.lower() in _USUAL_TARGETS]
        if likely and target not in likely:
            notes.append(
                f"The class is the last column, {shown(target)}; --target can choose"
                f" {shown(likely[0])} instead"
            )
    sheet.require([target])
    kinds = {name: sheet.declared.get(name, Kind.UNDECLARED) for name in sheet.names}
    kinds[target] = Kind.TEXT
    for name in identifiers(sheet):
        if name != target and len(kinds) > 2:
            del kinds[name]
            notes.append(f"Left out {shown(name)} as an identifier; rename it to keep it")
    table = sheet.parse(kinds)
    if sheet.declared.get(target) is not Kind.TEXT:
        _merge_equal_numbers(table, target, sheet.decimal)
        _refuse_measurements(table, target, sheet.decimal)
        _refuse_identifier(table, target)
    if len(table.categories[target]) == 1:
        notes.append(f"Every row has the same class in {shown(target)}, so no model can be wrong")
    notes += _undeclared_values(sheet, table) if sheet.declared else _doubts(table)
    table = replace(table, notes=table.notes + notes)
    return (table.without_missing() if drop_missing else table).labelled(path.stem, target)


def read_table(
    path: AnyPath, features: Sequence[str], categories: Mapping[str, Sequence[str]]
) -> Table:
    """Read from a CSV or ARFF file the columns that a fitted model needs.

    Columns are matched to `features` by name. Any others, the label's included, may be absent,
    empty or anything else. A feature in `categories` (its values' names, by code) is read as text
    even if it looks numeric. Every other feature must hold numbers.

    The table's `X` is features x rows in the order of `features`, with NaN for a missing value
    and the given codes for categories. A value that is not in `categories` gets a code after
    them, which equals nothing that the model has seen; the table's `categories` and `notes` name
    those values.
    """
    sheet = _open(Path(path))
    table = sheet.parse(
        {name: Kind.TEXT if name in categories else Kind.NUMBER for name in features}
    )
    for values, name in zip(table.X, table.names, strict=True):
        if name in categories:
            known = list(categories[name])
            codes, unseen = _match(table.categories[name], known, sheet.decimal)
            values[:] = translated(values, np.array(codes, dtype=np.float64))
            table.categories[name] = known + unseen
            if unseen:
                table.notes.append(f"Column {shown(name)} has new values: {shown_all(unseen)}")
    return table


def _open(path: Path) -> Sheet:
    return open_arff(path)[0] if path.suffix.lower() == ".arff" else open_delimited(path)


def _match(found: list[str], known: list[str], decimal: str) -> tuple[list[float], list[str]]:
    """The code of each value `found`, and the new values. "2.0" is the known "2"."""
    code_of: dict[str | float, int] = {}
    for code, number in enumerate(Numerals.of(known, ".").values.tolist()):
        code_of.setdefault(number, code)
    code_of |= {name: code for code, name in enumerate(known)}
    codes: list[float] = []
    unseen: list[str] = []
    for name, number in zip(found, Numerals.of(found, decimal).values.tolist(), strict=True):
        if name in code_of or number in code_of:
            codes.append(code_of[name if name in code_of else number])
        elif is_missing(name):
            codes.append(np.nan)
        else:
            codes.append(len(known) + len(unseen))
            unseen.append(name)
    return codes, unseen


def _refuse_measurements(table: Table, target: str, decimal: str) -> None:
    labels = Numerals.of(table.categories[target], decimal)
    y = table.column(target)
    counts = np.bincount(y[~np.isnan(y)].astype(np.intp))[~np.isnan(labels.values)]
    if has_fractions(labels.values):
        continuous = len(counts) > min(10, max(2, len(y) / 2))
    else:
        continuous = len(counts) > 20 and np.mean(counts == 1) > 0.25
    if continuous:
        raise file_error(
            table.path,
            f"the target {shown(target)} looks continuous, with {len(counts):,} different numbers"
            f" in {len(y):,} rows; name the column that holds the classes with --target",
        )


def _refuse_identifier(table: Table, target: str) -> None:
    if _has_a_category_per_row(table, target):
        raise file_error(
            table.path,
            f"the target {shown(target)} differs in nearly every row, like an identifier; name the"
            " column that holds the classes with --target",
        )


def _has_a_category_per_row(table: Table, name: str) -> bool:
    count = len(table.categories[name])
    return count > 20 and are_nearly_unique(count, len(table.lines))


def _merge_equal_numbers(table: Table, target: str, decimal: str) -> None:
    """Where the labels are numbers, "1.0" is the class "1", and "NA" is no label."""
    import pandas as pd

    labels = Numerals.of(table.categories[target], decimal)
    if labels.strays.any() or np.isnan(labels.values).all():
        return
    merged, numbers = pd.factorize(labels.values)
    y = table.column(target)
    y[:] = translated(y, np.where(merged < 0, np.nan, merged))
    first_spellings = dict(zip(merged[::-1].tolist(), labels.cells[::-1], strict=True))
    table.categories[target] = [first_spellings[code] for code in range(len(numbers))]


def _undeclared_values(sheet: Sheet, table: Table) -> list[str]:
    return [
        f"Column {shown(name)} holds values that are not declared: {shown_all(sorted(undeclared))}"
        for name, values in sheet.declared_values.items()
        if (undeclared := set(table.categories[name]) - set(values))
    ]


def _doubts(table: Table) -> list[str]:
    """Notes on columns that may not mean what they are read as."""
    marked, respelled, unique = [], [], []
    for name, values in table.categories.items():
        if any(map(is_missing, values)):
            marked.append(name)
        if len(set(map(str.casefold, values))) < len(values):
            respelled.append(name)
        if _has_a_category_per_row(table, name):
            unique.append(name)
    numbered = [name for name in table.names if is_number(name, ".")]
    counters = [
        name
        for name, values in zip(table.names, table.X, strict=True)
        if name not in table.categories and _counts_rows(values)
    ]
    doubts = {
        "The first row is taken as the header, although it has numbers for names,": numbered,
        "Words such as NA or None are kept as categories (an empty cell or ? is missing)": marked,
        "Values that differ only in letter case are kept apart": respelled,
        "Nearly every row has a category of its own, as with an identifier,": unique,
        "The numbers count the rows, which gives the class away if it is sorted,": counters,
    }
    return [f"{doubt} in {shown_all(names)}" for doubt, names in doubts.items() if names]


def _counts_rows(values: Floats) -> bool:
    return len(values) > 20 and values[1] == values[0] + 1 and bool((np.diff(values) == 1).all())
