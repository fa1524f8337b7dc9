"""The comparison as CSV, with a row for each model, data set and fold."""

import json
from collections.abc import Iterator, Sequence

from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.runs import Run
from platform_plugins.wording import csv_cell, printable

_HEADER = (
    "model,dataset,seed,fold,score_name,score,train_seconds,test_seconds,"
    "split,discretizer,tuning,hyperparameters,file"
)


def render(comparison: Comparison) -> str:
    rows = (row for s in comparison.standings for run in s.runs for row in _rows(s.label, run))
    return "\n".join([_HEADER, *rows, ""])


def _rows(model: str, run: Run) -> Iterator[str]:
    """What the file does not record is an empty cell."""
    result, scores, folds = run.result, run.result.fold_scores(), run.seeds_and_folds()
    chosen = result.chosen_by_fold or [result.hyperparameters] * len(scores)

    def each(*texts: str) -> list[str]:
        return [",".join(map(_text, texts))] * len(scores)

    columns: list[Sequence[object]] = [
        each(model, run.dataset),
        [seed for seed, _ in folds],
        [number for _, number in folds],
        each(run.score_name),
        ["" if score is None else score for score in scores],
        result.times_train,
        result.times_test,
        each(run.split, run.discretizer, run.tuning or ""),
        [_text(json.dumps(own, ensure_ascii=False)) for own in chosen],
        each(run.path.name),
    ]
    for row in range(len(scores)):
        yield ",".join(str(column[row]) if row < len(column) else "" for column in columns)


def _text(text: str) -> str:
    return csv_cell(printable(text))
