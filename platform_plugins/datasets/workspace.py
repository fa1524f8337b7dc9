"""A workspace's data sets, with the values and codes that the platform gives them."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import compress, pairwise

import msgspec
import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.datasets.arff import open_arff
from platform_plugins.datasets.cells import Cells, Record
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.entries import Listing
from platform_plugins.datasets.sheet import Kind, Rows, Sheet, cells_of, note_on_dropping
from platform_plugins.datasets.text import FileError, naming, read_json, read_text
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.spelling import has_fractions, number
from platform_plugins.schema.vocabulary import Vocabulary
from platform_plugins.wording import shown, shown_all, suggestion

# Smaller whole numbers are their own codes, as on the platform, where the number of states bears
# on a Bayesian model's smoothing. Others are ranked, which changes no tree.
_LARGEST_OWN_CODE = 255


class _FeatureTypes(msgspec.Struct):
    numeric: list[str] = []


class _Metadata(msgspec.Struct):
    target_name: str
    feature_types: _FeatureTypes = msgspec.field(default_factory=_FeatureTypes)


def load_listed(source: str, entry: Listing, drop_missing: bool) -> Dataset:
    ending, load = _SOURCES[source]
    path = entry.listed_in.parent / f"{entry.name}{ending}"
    with naming(path):
        return load(read_text(path), entry, drop_missing)


def _load_arff(text: str, entry: Listing, drop_missing: bool) -> Dataset:
    sheet = open_arff(text, as_platform=True)
    target = entry.class_name or sheet.names[-1]
    if target not in sheet.declared:
        problem = (
            f"{entry.name}.arff has no class {shown(target)}; {suggestion(target, sheet.names)}"
        )
        raise FileError(problem, entry.line, entry.listed_in)
    if drop_missing:
        lines = text.split("\n")

        def is_skipped(row: Record) -> bool:
            has_gap = any("?" in cell and cell.lstrip()[0] not in "'\"" for cell in row.cells)
            return has_gap or lines[row.line - 1].lstrip().startswith("{")

        _drop_unread(sheet, is_skipped, "with a ? or in sparse form")
    kinds = {
        name: Kind.NUMBER if k is Kind.NUMBER else Kind.TEXT for name, k in sheet.declared.items()
    }
    dataset = _in_float32(entry, sheet.read(kinds | {target: Kind.TEXT}), target, drop_missing)
    labels = [re.sub(r"\A[0-9]+\Z", r"Class \g<0>", label) for label in dataset.labels]
    return _as_catalogued(replace(dataset, labels=labels), entry)


def _load_surcov(text: str, entry: Listing, drop_missing: bool) -> Dataset:
    return _load_coded(_open_csv(text), entry, drop_missing)


def _load_tanveer(text: str, entry: Listing, drop_missing: bool) -> Dataset:
    text = "\n".join("\t".join(row.split()) for row in text.split("\n"))
    sheet = _open_csv(re.sub(r"(?=.)", "\t", text, count=1))
    sheet.header[0] = ""  # the rows' numbers, which the header lacks
    return _load_coded(sheet, entry, drop_missing)


def _load_coded(sheet: Sheet, entry: Listing, drop_missing: bool) -> Dataset:
    """Every column holds numbers, and the last is the class's code."""
    rows = sheet.read(dict.fromkeys(sheet.names, Kind.NUMBER))
    if drop_missing:
        rows.drop(rows.gaps(*rows.columns), "with missing values")
    target = sheet.names[-1]
    y = cells_of(rows.columns[target]).astype(np.float64)
    if (invalid := (y < 0) | (np.floor(y) < y) | np.isinf(y)).any():
        problem = f"the class code must be a whole number from 0 up, not {y[invalid][0]:g}"
        raise rows.error(problem, invalid)
    classes = int(np.nanmax(y, initial=0)) + 1
    limits.check_limit(classes, limits.MAX_CLASSES, "class codes (from 0 to the largest)")
    rows.columns[target] = Coded(np.fmax(y, -1).astype(np.int32), list(map(str, range(classes))))
    return _as_catalogued(_in_float32(entry, rows, target), entry)


def _load_csv_json(text: str, entry: Listing, drop_missing: bool) -> Dataset:
    metadata = read_json(entry.listed_in, _Metadata)
    sheet = _open_csv(text)
    sheet.source = replace(_cells(sheet), value=lambda cell: cell.strip() or None)
    *features, target = sheet.names
    if metadata.target_name in features:
        raise FileError(f"the target {shown(metadata.target_name)} must be the last column")
    numeric = set(metadata.feature_types.numeric) - {target}
    if absent := sorted(numeric - set(features)):
        sheet.notes.append(
            f"The metadata's numeric features {shown_all(absent)} are not in the file"
        )
    kinds = {name: Kind.NUMBER if name in numeric else Kind.TEXT for name in sheet.names}
    rows = _complete_rows(sheet, numeric) if drop_missing else sheet.read(kinds)
    return replace(_in_float32(entry, rows, target), class_name=metadata.target_name)


def _complete_rows(sheet: Sheet, numeric: set[str]) -> Rows:
    """CsvJSON's rows and codes on the platform.

    It drops a row with an empty cell at once. But it meets a bad number only on reaching its
    column, so the categories to the left of that have already taken their codes.
    """
    width, named = len(sheet.header), [p for p, name in enumerate(sheet.header) if name]
    _drop_unread(
        sheet,
        lambda row: len(row.cells) != width or not all(row.cells[p].strip() for p in named),
        "with empty, absent or extra cells",
    )
    sheet.refuse_possible_thousands([name for name in sheet.names if name in numeric])
    rows = sheet.read(dict.fromkeys(sheet.names, Kind.TEXT))
    reached, known = np.ones(len(rows), np.bool_), {}
    for name in sheet.names:
        column = rows.text(name)
        if name in numeric:
            worth = np.array([number(cell, sheet.decimal) for cell in column.values], np.float64)
            is_nan = [cell.lower().lstrip("+-") == "nan" for cell in column.values]  # as C reads it
            rows.columns[name] = column.spread(worth)
            reached &= (~np.isnan(worth) | is_nan)[column.codes]
        else:
            known[name] = Coded(column.codes[reached], column.values).by_appearance().values
    rows.drop(~reached, "with bad numbers")
    for name, values in known.items():
        rows.columns[name] = Coded(Vocabulary(values).codes(rows.text(name), name), values)
    return rows


def _drop_unread(sheet: Sheet, is_dropped: Callable[[Record], bool], why: str) -> None:
    """Leave rows out before they are read, so that whatever they hold is no mistake."""
    cells = _cells(sheet)
    starts, marks = zip(*((row.line, is_dropped(row)) for row in cells.records()), strict=True)
    if any(marks):
        sheet.notes.append(note_on_dropping(np.array(marks), why, starts[marks.index(True)]))
        lines = cells.text.split("\n")
        edges = [*(start - cells.first_line for start in starts), len(lines)]
        for start, end in compress(pairwise(edges), marks):
            lines[start:end] = [""] * (end - start)
        sheet.source = replace(cells, text="\n".join(lines))


def _cells(sheet: Sheet) -> Cells:
    assert isinstance(sheet.source, Cells)
    return sheet.source


def _open_csv(text: str) -> Sheet:
    sheet = open_delimited(text)
    if not sheet.has_header:
        problem = "expected a header that names each column, but this row looks like data"
        raise FileError(problem, sheet.source.line(0))
    return sheet


def _in_float32(entry: Listing, rows: Rows, target: str, drop_missing: bool = False) -> Dataset:
    """Categories keep the codes that reading gave them: by first appearance."""
    if drop_missing:
        rows.drop(rows.gaps(*rows.columns), "with missing values")
    labels = rows.take_labels(target)
    X, categories = np.empty((len(rows.columns), len(rows))), {}
    for values, (name, column) in zip(X, rows.columns.items(), strict=True):
        if isinstance(column, Coded):
            count, what = len(column.values), f"values of {shown(name)}"
            limits.check_limit(count, limits.MAX_CATEGORIES, what)
            values[:] = column.numbers()
            if count:  # an empty list is how `states` marks a numeric feature
                categories[name] = column.values
        elif (too_large := np.abs(cells_of(column)) > np.finfo(np.float32).max).any():
            problem = f"column {shown(name)} holds a number too large for the platform's float32"
            raise rows.error(problem, too_large)
        else:
            values[:] = cells_of(column).astype(np.float64).astype(np.float32)
    y, features = labels.codes.astype(np.int32), list(rows.columns)
    return Dataset(entry.name, X, y, features, target, labels.values, categories, rows.sheet.notes)


def _as_catalogued(dataset: Dataset, entry: Listing) -> Dataset:
    """The catalogue, not the file, says which features are numeric."""
    count = len(dataset.features)
    numeric = set(range(count) if entry.numeric is None else entry.numeric)
    if max(numeric, default=0) >= count:
        problem = f"{shown(entry.name)} has features 0 to {count - 1}, so none at {max(numeric)}"
        raise FileError(problem, entry.line, entry.listed_in)
    categories, ordered, truncated = {}, [], []
    for position, (values, name) in enumerate(zip(dataset.X, dataset.features, strict=True)):
        if position in numeric:
            if name in dataset.categories:
                ordered.append(name)
        elif name in dataset.categories:
            categories[name] = dataset.categories[name]
        elif not np.isnan(values).all():
            if has_fractions(values):
                truncated.append(name)
            categories[name] = _code_in_place(values)
    surprises = {
        "The catalogue calls these nominal features numeric, so their codes are ordered": ordered,
        "The catalogue does not call these features numeric, so fractions are cut off": truncated,
    }
    notes = [f"{surprise}: {shown_all(names)}" for surprise, names in surprises.items() if names]
    return replace(dataset, categories=categories, notes=dataset.notes + notes)


def _code_in_place(values: Floats) -> list[str]:
    """Turn numbers into categories, in the same order, and return their names."""
    present = ~np.isnan(values)
    whole = np.trunc(values[present])
    if whole.min() >= 0 and whole.max() <= _LARGEST_OWN_CODE:
        distinct = np.arange(whole.max() + 1)
    else:
        distinct = np.unique(whole)
    values[present] = np.searchsorted(distinct, whole)
    return [str(int(value)) for value in distinct]


# For each source, the ending of its files and what loads their text.
_SOURCES = {
    "Arff": (".arff", _load_arff),
    "Test": (".arff", _load_arff),  # the platform's own test data
    "Surcov": (".csv", _load_surcov),
    "Tanveer": ("_R.dat", _load_tanveer),
    "CsvJSON": (".csv", _load_csv_json),
}
