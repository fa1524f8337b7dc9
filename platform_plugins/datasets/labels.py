"""A plain file's column of classes, and whether it can be one."""

from dataclasses import replace

import numpy as np

from platform_plugins.datasets.sheet import Kind, Rows
from platform_plugins.datasets.text import file_error
from platform_plugins.schema.checks import MANY, are_nearly_unique
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.spelling import as_words, has_fractions, number, without_marks
from platform_plugins.wording import shown

_REMEDY = "name the column that holds the classes with --target"


def keep_labelled_rows(rows: Rows, target: str, must_be_full: bool) -> None:
    """Give each class one spelling, and leave out the rows that have none."""
    sheet = rows.sheet
    is_declared = sheet.declared.get(target) is Kind.TEXT
    labels = as_words(replace(rows.text(target), declared=is_declared))
    rows.columns[target] = labels if is_declared else without_marks(labels, sheet.decimal)
    unlabelled = rows.gaps(target)
    if must_be_full and unlabelled.any():
        problem = f"the row has no label in the last column, {shown(target)}, which may be no class"
        raise rows.error(f"{problem}; {_REMEDY}, even if it is this one", unlabelled)
    rows.drop(unlabelled, "without a label")


def refuse_other_than_classes(rows: Rows, target: str) -> None:
    sheet = rows.sheet
    if target not in sheet.declared_values and (
        why := _why_no_classes(rows.text(target), sheet.decimal)
    ):
        raise file_error(sheet.path, f"the target {shown(target)} {why}; {_REMEDY}")


def _why_no_classes(labels: Coded, decimal: str) -> str | None:
    worth = np.array([number(label, decimal) for label in labels.values], np.float64)
    counts = np.bincount(labels.codes, minlength=len(worth))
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
