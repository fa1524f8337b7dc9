"""A plain file's column of classes, and whether it can be one."""

from dataclasses import replace

import numpy as np

from platform_plugins.datasets.sheet import Kind, Rows
from platform_plugins.datasets.text import file_error
from platform_plugins.schema.checks import MANY, are_nearly_unique
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.spelling import as_words, has_fractions, is_missing, number, recoded
from platform_plugins.wording import shown


def read_labels(rows: Rows, target: str) -> Coded:
    sheet = rows.sheet
    is_declared = sheet.declared.get(target) is Kind.TEXT
    labels = as_words(replace(rows.text(target), declared=is_declared))
    words = {label.lower() for label in labels.values if number(label, sheet.decimal) is None}
    if not is_declared and words <= {"true", "false"} and not all(map(is_missing, labels.values)):
        labels = recoded(labels, [None if is_missing(label) else label for label in labels.values])
    if not (is_declared and target in sheet.declared_values) and (
        problem := _why_no_classes(labels, sheet.decimal)
    ):
        remedy = "name the column that holds the classes with --target"
        raise file_error(sheet.path, f"the target {shown(target)} {problem}; {remedy}")
    if len(labels.values) == 1:
        sheet.notes.append(
            f"Every row has the same class in {shown(target)}: no model can be wrong"
        )
    return labels


def _why_no_classes(labels: Coded, decimal: str) -> str | None:
    worth = np.array([number(label, decimal) for label in labels.values], np.float64)
    counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(worth))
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
