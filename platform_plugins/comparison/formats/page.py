"""The comparison as one self-contained HTML page."""

import re
from dataclasses import dataclass

import numpy as np

from platform_plugins.comparison import figures, tables, verdict
from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.bars import bars
from platform_plugins.comparison.confusions import Confusions
from platform_plugins.comparison.layout import ReportTable
from platform_plugins.comparison.runs import Run
from platform_plugins.pages.figures import inline_svg
from platform_plugins.pages.templates import render_page
from platform_plugins.wording import printable

_MOST_CLASSES_IN_GRID = 30
_MOST_CELLS = 200_000  # in all the grids; a browser labours over more
_WORD_BOUNDARY = re.compile("(?<=[a-z])(?=[A-Z])")  # where a model's name may wrap
_MISTAKES_LISTED = 8
_SHADES = 5  # as many as page.css has


@dataclass
class ConfusionView:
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
            ("time", figures.score_against_time, "Mean score against time"),
            ("differences", figures.differences, "Gains over the control on each data set"),
        ):
            with draw(comparison) as figure:
                drawings[name] = inline_svg(figure, name, description)
    runs = [run for standing in comparison.standings for run in standing.runs]
    one_per_file = {run.path: run for run in sorted(runs, key=lambda r: r.saved)}.values()
    return render_page(
        "comparison/formats/page.html.jinja",
        verdict.title(comparison),
        comparison=comparison,
        method=verdict.method(comparison),
        verdict=verdict.verdict(comparison),
        drawings=drawings,
        ranking=tables.ranking(comparison),
        scores=tables.scores(comparison).upright(),
        differences=tables.differences(comparison).upright(),
        pairs=tables.pairs(comparison),
        settings=tables.settings(comparison),
        costs=tables.costs(comparison),
        by_class=_by_class(comparison),
        has_dashed_bars=not all(bar.is_solid for bar in bars(comparison)),
        commands=list(dict.fromkeys(printable(run.command()) for run in one_per_file)),
        compare_command=printable(comparison.options.command()),
        versions=_versions(runs),
        has_platform_runs=any(run.source == "b_main" for run in runs),
        words_of=_WORD_BOUNDARY.split,
    )


def _by_class(comparison: Comparison) -> dict[str, tuple[ReportTable, list[ConfusionView]]]:
    """For each data set that has them, the classes' table and each model's matrix."""
    runs = (run for standing in comparison.standings for run in standing.runs)
    sizes = [len(run.confusions.labels) for run in runs if run.confusions]
    most_classes = _MOST_CLASSES_IN_GRID
    while sum(size**2 for size in sizes if size <= most_classes) > _MOST_CELLS:
        most_classes -= 1
    return {
        dataset: (
            table,
            [
                _matrix(standing.label, confusions, most_classes)
                for standing in comparison.standings
                if (confusions := standing.runs[position].confusions)
            ],
        )
        for position, dataset in enumerate(comparison.datasets)
        if (table := tables.classes(comparison, position))
    }


def _matrix(model: str, confusions: Confusions, most_classes: int) -> ConfusionView:
    labels, (true, predicted, counts) = confusions.labels, confusions.cells_in_all()
    if len(labels) > most_classes:
        wrong = np.flatnonzero(true != predicted)
        mistakes = [
            (printable(labels[true[cell]]), printable(labels[predicted[cell]]), counts[cell])
            for cell in wrong[np.argsort(-counts[wrong], kind="stable")[:_MISTAKES_LISTED]]
        ]
        return ConfusionView(model, [], [], mistakes)
    shades = np.ceil(_SHADES * counts / np.bincount(true, counts).clip(min=1)[true]).astype(int)
    grid = [[(0, "")] * len(labels) for _ in labels]
    for row, column, count, shade in np.column_stack([true, predicted, counts, shades]).tolist():
        grid[row][column] = count, f"{'right' if row == column else 'wrong'}{shade}"
    return ConfusionView(model, list(map(printable, labels)), grid, [])


def _versions(runs: list[Run]) -> list[str]:
    versions = {f"{name} {version}" for run in runs for name, version in run.file.versions.items()}
    versions |= {f"{run.file.language} {run.file.language_version}" for run in runs}
    return sorted(map(printable, versions), key=lambda text: (text.casefold(), text))
