"""A file on its own, outside any catalogue: the file and the options say what its columns are."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from platform_plugins.arrays import Floats, Labels
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.formats import name_of, opened
from platform_plugins.datasets.labels import keep_labelled_rows
from platform_plugins.datasets.reading import Reading
from platform_plugins.datasets.sheet import Kind, Rows, Sheet, cells_of
from platform_plugins.datasets.text import FileError
from platform_plugins.schema.checks import Leak, leaks, misreadings
from platform_plugins.schema.columns import Coded, Column, Table
from platform_plugins.schema.spelling import (
    CellError,
    as_words,
    is_missing,
    is_numeral,
    typed,
    with_types,
    without_marks,
)
from platform_plugins.wording import shown, shown_all


def load_file(path: Path, reading: Reading) -> Dataset:
    with opened(path) as sheet:
        return _dataset(name_of(path), sheet, reading.resolved(sheet))


def _dataset(title: str, sheet: Sheet, reading: Reading) -> Dataset:
    target, is_guess = reading.class_column(sheet)
    features = _features(sheet, reading, target)
    wanted = dict.fromkeys(filter(None, [*features, reading.group, reading.order_by]))
    kinds = {name: sheet.declared.get(name, Kind.UNDECLARED) for name in wanted}
    kinds |= dict.fromkeys([*reading.categorical, target], Kind.TEXT)
    if reading.group and reading.group not in (*features, reading.order_by):
        kinds[reading.group] = Kind.TEXT  # so that 1.1 and 1.10 stay apart
    rows = sheet.read(kinds)
    keep_labelled_rows(rows, target, is_guess, reading)
    features, group = _without_leaks(rows, features, target, reading)
    if reading.drop_missing:
        rows.drop(rows.gaps(*features), "with missing values")
    groups = _groups(rows.columns[group]) if group else None
    order = _order(rows, reading.order_by) if reading.order_by else None
    columns = {name: _feature(rows, name, name in reading.categorical) for name in features}
    rows.columns = {name: rows.columns[name] for name in (*features, target)}
    labels = rows.take_labels(target)
    dataset = Dataset.learned(title, columns, target, labels)
    return replace(
        dataset,
        notes=sheet.notes + _remarks(dataset, sheet, is_guess),
        is_class_guessed=is_guess,
        group_column=group,
        groups=groups,
        order_column=reading.order_by,
        order=order,
    )


def _features(sheet: Sheet, reading: Reading, target: str) -> list[str]:
    """The columns that neither the file nor the options set aside."""
    kept = {*reading.keep, *reading.categorical}
    for name in set(sheet.weights) - kept - {*reading.drop}:
        problem = f"column {shown(name)} holds row weights, which cannot be used"
        raise FileError(f"{problem}; leave it out with --drop")
    aside = {*sheet.ignored, *sheet.classes} - kept - {*reading.drop, target, reading.group}
    if aside:
        names = shown_all(name for name in sheet.names if name in aside)
        sheet.notes.append(f"Left out {names}: the file gives no such feature; --keep takes one in")
    left_out = {*aside, *reading.drop, reading.group} - kept | {target}
    return [name for name in sheet.names if name not in left_out]


def _without_leaks(
    rows: Rows, features: list[str], target: str, reading: Reading
) -> tuple[list[str], str | None]:
    """The features that are left, and the column that groups the rows."""
    sheet, kept = rows.sheet, {*reading.keep, *reading.categorical}
    names = [name for name in features if name not in kept]
    table = Table([rows.columns[n] for n in names], len(rows), names if sheet.has_header else None)
    found = {names[p]: leak for p, leak in leaks(table, rows.text(target).codes).items()}
    for name, leak in found.items():
        if leak is Leak.COUNTER and name != reading.order_by:
            remedy = "leave it out with --drop or, if it is a true feature, use --keep"
            raise FileError(f"column {shown(name)} {leak.value}; {remedy}")
    identifiers = [name for name in found if found[name] in (Leak.IDENTIFIER, Leak.GROUP)]
    groups = [name for name in found if found[name] is Leak.GROUP and not reading.group]
    if len(groups) > 1:
        raise FileError(
            f"{shown_all(groups)} are identifiers that repeat; name the one whose rows belong in"
            " one fold with --group, or make features of the others with --keep"
        )
    if identifiers and identifiers == features:
        if groups or not isinstance(rows.columns[identifiers[-1]], Coded):
            problem = f"has no feature once {shown_all(identifiers)} is left out as an identifier"
            raise FileError(f"{problem}; --keep keeps it")
        identifiers.pop()  # as categories, which new rows lack, it gives nothing away
    sheet.notes += [f"Left out {shown(n)} as an identifier; --keep keeps it" for n in identifiers]
    left_out = set(identifiers)
    return [name for name in features if name not in left_out], next(iter(groups), reading.group)


def _groups(column: Column) -> Labels:
    """Numbered by first appearance. A row without a group is one of its own."""
    if isinstance(column, Coded):
        codes = as_words(column).codes.astype(np.intp)
    else:
        cells = cells_of(column)
        codes = np.where(np.isnan(cells), -1, np.unique(cells, return_inverse=True)[1])
    alone = codes < 0
    codes[alone] = codes.max() + 1 + np.arange(np.count_nonzero(alone))
    return Coded(codes, list(range(codes.max() + 1))).by_appearance().codes.astype(np.int32)


def _order(rows: Rows, name: str) -> Floats:
    column = rows.columns[name]
    if isinstance(column, Coded):
        column = typed(column, rows.sheet.decimal)
    if isinstance(column, Coded):
        with rows.locating_errors():
            misreadings(column, name, rows.sheet.decimal)
        raise FileError(f"column {shown(name)} must hold numbers or dates to order the rows")
    order = cells_of(column).astype(np.float64)
    if np.isnan(order).any():
        raise rows.error(f"the row has nothing in {shown(name)} to be ordered by", np.isnan(order))
    return order


def _feature(rows: Rows, name: str, is_chosen: bool) -> Column:
    """`is_chosen` if the user made it categorical."""
    sheet, column = rows.sheet, rows.columns[name]
    if not isinstance(column, Coded):
        return column
    if column.declared:
        return as_words(column)
    if is_chosen:
        return replace(with_types(as_words(without_marks(column, sheet.decimal))), declared=True)
    try:
        sheet.notes += [f"The {doubt}" for doubt in misreadings(column, name, sheet.decimal)]
    except CellError as error:
        problem = f"{error} (or take the column as it is with --categorical, or --drop it)"
        raise FileError(problem, rows.line(error.row)) from None
    return with_types(column)


def _remarks(dataset: Dataset, sheet: Sheet, is_guess: bool) -> list[str]:
    """Notes on values that may not mean what they are read as."""
    notes, marked = [], []
    for name, values in {**dataset.categories, dataset.class_name: dataset.labels}.items():
        if name in sheet.declared_values and (new := set(values) - sheet.declared_values[name]):
            strays = shown_all(sorted(new))
            notes.append(f"Column {shown(name)} holds values that are not declared: {strays}")
        if name not in sheet.declared and any(map(is_missing, values)):
            marked.append(name)
    if marked:
        notes.append(f"Words such as NA or None are kept as categories in {shown_all(marked)}")
    is_blind_guess = is_guess and not sheet.has_header and is_numeral(dataset.labels[0])
    if is_blind_guess and list(dataset.categories) == sheet.names[:1]:
        notes.append(f"Only {shown(sheet.names[0])} holds words; --target can make it the class")
    if len(dataset.labels) == 1:
        notes.append("Every row has the same class, so no model can be wrong")
    return notes
