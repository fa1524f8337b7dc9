"""A plain file's column of classes, and whether it can be one."""

import numpy as np

from platform_plugins.datasets.reading import Reading
from platform_plugins.datasets.sheet import Rows
from platform_plugins.datasets.text import FileError
from platform_plugins.schema.checks import MANY, are_nearly_unique
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.spelling import (
    as_words,
    counts_of,
    gist,
    has_fractions,
    is_missing,
    number,
    recoded,
    without_marks,
)
from platform_plugins.wording import shown

_REMEDY = "name the column that holds the classes with --target"


def keep_labelled_rows(rows: Rows, target: str, is_guess: bool, reading: Reading) -> None:
    """Give each class one spelling, and leave out the rows that have none."""
    sheet = rows.sheet
    rows.columns[target] = labels = as_words(rows.text(target))
    if not labels.declared:
        rows.columns[target] = without_marks(labels, sheet.decimal)
        if target not in reading.categorical:
            _settle_marks(rows, target, reading.drop_missing)
            _refuse_respelled_words(rows, target)
    unlabelled = rows.gaps(target)
    if is_guess and not reading.drop_missing and unlabelled.any():
        problem = f"the row has no label in the last column, {shown(target)}, which may be no class"
        raise rows.error(f"{problem}; {_REMEDY}, even if it is this one", unlabelled)
    rows.drop(unlabelled, "without a label")
    if target not in sheet.declared_values and (
        why := _why_no_classes(rows.text(target), sheet.decimal)
    ):
        raise FileError(f"the target {shown(target)} {why}; {_REMEDY}")


def _settle_marks(rows: Rows, target: str, are_gaps: bool) -> None:
    """NA is a class beside codes such as EU and AS, and None beside any. Else it may be a gap."""
    labels = rows.text(target)
    words = [label for label in labels.values if not is_missing(label)]
    marks = [label for label in labels.values if is_missing(label) and label.lower() != "none"]
    if marks == ["NA"] and all(len(word) == 2 and word.isupper() for word in words):
        return
    if marks and len(words) > 1 and not rows.sheet.marks_its_gaps:
        if not are_gaps:
            problem = (
                f"{shown(marks[0])} in column {shown(target)} may be a class or a missing label;"
                " make it a class with --categorical, or empty these cells, or use --drop-missing"
            )
            raise rows.error(problem, labels.codes == labels.values.index(marks[0]))
        rows.columns[target] = recoded(labels, [None if v in marks else v for v in labels.values])


def _refuse_respelled_words(rows: Rows, target: str) -> None:
    """A feature's would be merged, but labels that may differ never are."""
    labels, seen = rows.text(target), dict[str, str]()
    for code, label in enumerate(labels.values):
        if (other := seen.setdefault(gist(label), label)) != label:
            problem = (
                f"the labels {shown(other)} and {shown(label)} in column {shown(target)} may be"
                " one class; spell them alike, or make two classes with --categorical"
            )
            raise rows.error(problem, labels.codes == code)


def _why_no_classes(labels: Coded, decimal: str) -> str | None:
    worth = np.array([number(label, decimal) for label in labels.values], np.float64)
    counts = counts_of(labels)
    rows, numeric = int(counts.sum()), counts[~np.isnan(worth)]
    if has_fractions(worth):
        is_continuous = len(numeric) > min(10, max(2, rows / 2))
    else:
        is_continuous = len(numeric) > MANY and bool(np.mean(numeric == 1) > 0.25)
    if is_continuous:
        return f"looks continuous, with {len(numeric):,} different numbers in {rows:,} rows"
    if len(counts) > MANY and are_nearly_unique(len(counts), rows):
        return "differs in nearly every row, like an identifier"
    return None
