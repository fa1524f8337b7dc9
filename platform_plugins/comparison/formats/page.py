"""The comparison as one self-contained HTML page."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from platform_plugins.comparison import figures, tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.runs import Run
from platform_plugins.limits import MAX_ROWS
from platform_plugins.pages.figures import inline_svg
from platform_plugins.pages.templates import render_page
from platform_plugins.wording import printable

_MAX_CLASSES_IN_GRID = 30
_WORD_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")  # where a model's name may wrap
_MISTAKES_LISTED = 8
_SHADES = 5  # as many as page.css has


@dataclass
class Confusion:
    """Test counts, summed over folds: a grid of (count, style) or, for many classes, a list."""

    model: str
    classes: list[str]
    grid: list[list[tuple[int, str]]]
    mistakes: list[tuple[str, str, int]]  # true class, predicted class, count


def render(comparison: Comparison) -> str:
    drawings = {}
    if comparison.pairs:
        for name, draw, description in (
            ("ranks", figures.rank_diagram, "Critical-difference diagram of the mean ranks"),
            ("time", figures.score_against_time, "Mean score against fit time"),
            ("differences", figures.differences, "Gains over the control on each data set"),
        ):
            with draw(comparison) as figure:
                drawings[name] = inline_svg(figure, name, description)
    runs = [run for standing in comparison.standings for run in standing.runs]
    one_per_file = {run.path: run for run in runs}.values()
    return render_page(
        "comparison/formats/page.html.jinja",
        verdict.title(comparison),
        comparison=comparison,
        method=verdict.method(comparison),
        verdict=verdict.verdict(comparison),
        score=comparison.score.title,
        drawings=drawings,
        ranking=tables.ranking(comparison),
        scores=tables.scores(comparison).upright(),
        differences=tables.differences(comparison).upright(),
        pairs=tables.pairs(comparison),
        settings=tables.settings(comparison),
        confusions=_confusions(comparison),
        commands=list(dict.fromkeys(printable(run.command()) for run in one_per_file)),
        compare_command=printable(comparison.options.command()),
        versions=_versions(runs),
        has_platform_runs=any(run.source == "b_main" for run in runs),
        max_classes=_MAX_CLASSES_IN_GRID,
        words_of=_WORD_BOUNDARY.split,
    )


def _confusions(comparison: Comparison) -> dict[str, list[Confusion]]:
    by_dataset = defaultdict(list)
    for index, dataset in enumerate(comparison.datasets):
        for standing in comparison.standings:
            if confusion := _confusion(standing.label, standing.runs[index]):
                by_dataset[dataset].append(confusion)
    return by_dataset


def _confusion(model: str, run: Run) -> Confusion | None:
    """None unless the run has sound matrices; `b_main` records them only if it discretizes."""
    folds = run.result.confusion_matrices
    labels = list(folds[0]) if folds else []
    rows = (row for fold in folds for row in fold.values())
    if not (
        labels
        and all(list(fold) == labels for fold in folds)
        and all(len(row) == len(labels) and 0 <= min(row) <= max(row) <= MAX_ROWS for row in rows)
    ):
        return None
    counts = np.sum([list(fold.values()) for fold in folds], axis=0)
    classes = list(map(printable, labels))
    if len(classes) > _MAX_CLASSES_IN_GRID:
        np.fill_diagonal(counts, 0)
        commonest = np.argsort(-counts, axis=None, kind="stable")[:_MISTAKES_LISTED]
        cells = zip(*np.unravel_index(commonest, counts.shape), strict=True)
        mistakes = [(classes[i], classes[j], counts[i, j]) for i, j in cells if counts[i, j]]
        return Confusion(model, classes, [], mistakes)
    grid = []
    for true, row in enumerate(counts.tolist()):
        total = max(sum(row), 1)
        styles = (
            f"{'right' if predicted == true else 'wrong'}{math.ceil(_SHADES * count / total)}"
            for predicted, count in enumerate(row)
        )
        grid.append(list(zip(row, styles, strict=True)))
    return Confusion(model, classes, grid, [])


def _versions(runs: list[Run]) -> list[str]:
    versions = {f"{name} {version}" for run in runs for name, version in run.file.versions.items()}
    versions |= {f"{run.file.language} {run.file.language_version}" for run in runs}
    return sorted(map(printable, versions), key=lambda text: (text.casefold(), text))
