"""A workspace's data sets, with the values and codes that the platform gives them."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from platform_plugins import limits
from platform_plugins.arrays import Floats
from platform_plugins.datasets.arff import open_arff
from platform_plugins.datasets.dataset import Dataset
from platform_plugins.datasets.delimited import open_delimited
from platform_plugins.datasets.entries import Entry
from platform_plugins.datasets.numerals import has_fractions
from platform_plugins.datasets.sheet import Kind, Sheet, check_header, count_in, filled_rows
from platform_plugins.datasets.table import Table, check_limit, recoded
from platform_plugins.datasets.text import file_error, read_json, read_text
from platform_plugins.wording import shown, shown_all, suggestion

# Smaller whole numbers are their own codes, as on the platform, where the number of states bears
# on a Bayesian model's smoothing. Others are ranked, which changes no tree.
_LARGEST_OWN_CODE = 255


class _FeatureTypes(msgspec.Struct):
    numeric: list[str] = []


class _Metadata(msgspec.Struct):
    target_name: str
    feature_types: _FeatureTypes = msgspec.field(default_factory=_FeatureTypes)


def _load_arff(entry: Entry, drop_missing: bool) -> Dataset:
    sheet, sparse = open_arff(_beside(entry, ".arff"), keep_double_quotes=True)
    target = entry.class_name or sheet.names[-1]
    if target not in sheet.declared:
        problem = (
            f"{sheet.path.name} has no class {shown(target)}; {suggestion(target, sheet.names)}"
        )
        raise file_error(entry.listed_in, problem, entry.line)
    if drop_missing:
        dropped = sparse | (count_in(sheet.rows, "?") > 0)
        sheet = sheet.dropping(dropped, "with a ? or in sparse form")
    table = _in_float32(sheet.parse({**sheet.declared, target: Kind.TEXT}))
    dataset = (table.without_missing() if drop_missing else table).labelled(entry.name, target)
    labels = [re.sub(r"\A[0-9]+\Z", r"Class \g<0>", label) for label in dataset.labels]
    return _as_catalogued(replace(dataset, labels=labels), entry)


def _load_surcov(entry: Entry, drop_missing: bool) -> Dataset:
    return _load_coded(open_delimited(_beside(entry, ".csv")), entry, drop_missing)


def _load_tanveer(entry: Entry, drop_missing: bool) -> Dataset:
    path = _beside(entry, "_R.dat")
    rows = ["\t".join(row.split()) for row in read_text(path).split("\n")]
    rows, lines = filled_rows(rows, np.arange(1, len(rows) + 1), "\t")
    if not rows:
        raise file_error(path, "is empty")
    header = ["", *rows[0].split("\t")]  # the row numbers have no name
    check_header(path, header, int(lines[0]))
    return _load_coded(Sheet(path, header, rows[1:], lines[1:], "\t"), entry, drop_missing)


def _load_coded(sheet: Sheet, entry: Entry, drop_missing: bool) -> Dataset:
    """Every column holds numbers, and the last is the class's code."""
    table = sheet.parse(dict.fromkeys(sheet.names, Kind.NUMBER))
    table = table.without_missing() if drop_missing else table
    target, y = table.names[-1], table.X[-1]
    invalid = (y < 0) | (np.floor(y) < y)
    if invalid.any():
        problem = f"the class code must be a whole number from 0 up, not {y[invalid][0]:g}"
        raise table.error(problem, invalid)
    classes = int(np.nanmax(y, initial=0)) + 1
    check_limit(table.path, classes, limits.MAX_CLASSES, "class codes (from 0 to the largest)")
    table = replace(table, categories={target: list(map(str, range(classes)))})
    return _as_catalogued(_in_float32(table).labelled(entry.name, target), entry)


def _load_csv_json(entry: Entry, drop_missing: bool) -> Dataset:
    metadata = read_json(entry.listed_in, _Metadata)
    sheet = replace(open_delimited(_beside(entry, ".csv")), missing_words=("",))
    *features, target = sheet.names
    if metadata.target_name in features:
        problem = f"the target {shown(metadata.target_name)} must be the last column"
        raise file_error(sheet.path, problem)
    numeric = set(metadata.feature_types.numeric) - {target}
    number = Kind.NUMBER_OR_MISSING if drop_missing else Kind.NUMBER
    kinds = {name: number if name in numeric else Kind.TEXT for name in sheet.names}
    table = _complete_rows(sheet, kinds) if drop_missing else sheet.parse(kinds)
    if absent := sorted(numeric - set(features)):
        table.notes.append(
            f"The metadata's numeric features {shown_all(absent)} are not in the file"
        )
    dataset = _in_float32(table).labelled(entry.name, target)
    return replace(dataset, class_name=metadata.target_name)


def _complete_rows(sheet: Sheet, kinds: dict[str, Kind]) -> Table:
    """CsvJSON's rows and codes on the platform.

    It drops a row with an empty cell at once. But it meets a bad number only on reaching its
    column, so the categories to the left of that have already taken their codes.
    """
    named = [position for position, name in enumerate(sheet.header) if name]
    incomplete = sheet.ragged()
    for index in np.flatnonzero(~incomplete):
        cells = sheet.rows[index].split(sheet.separator)
        incomplete[index] = not all(cells[position].strip() for position in named)
    table = sheet.dropping(incomplete, "with empty, absent or extra cells").parse(kinds)
    reached = np.logical_and.accumulate(~np.isnan(table.X), axis=0)
    complete = table.without_missing()
    for position, name in enumerate(table.names):
        if name in table.categories:
            values = table.X[position]
            complete.X[position], complete.categories[name] = recoded(
                values[reached[-1]], table.categories[name], values[reached[position]]
            )
    return complete


def _beside(entry: Entry, ending: str) -> Path:
    return entry.listed_in.parent / f"{entry.name}{ending}"


def _in_float32(table: Table) -> Table:
    for values, name in zip(table.X, table.names, strict=True):
        too_large = np.abs(values) > np.finfo(np.float32).max
        if too_large.any():
            problem = f"column {shown(name)} holds a number too large for the platform's float32"
            raise table.error(problem, too_large)
        values[:] = values.astype(np.float32)
    return table


def _as_catalogued(dataset: Dataset, entry: Entry) -> Dataset:
    """The catalogue, not the file, says which features are numeric."""
    count = len(dataset.features)
    numeric = set(range(count) if entry.numeric is None else entry.numeric)
    if max(numeric, default=0) >= count:
        problem = f"{shown(entry.name)} has features 0 to {count - 1}, so none at {max(numeric)}"
        raise file_error(entry.listed_in, problem, entry.line)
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


LOADERS: dict[str, Callable[[Entry, bool], Dataset]] = {
    "Arff": _load_arff,
    "Test": _load_arff,  # the platform's own test data, which are ARFF files
    "Surcov": _load_surcov,
    "Tanveer": _load_tanveer,
    "CsvJSON": _load_csv_json,
}
