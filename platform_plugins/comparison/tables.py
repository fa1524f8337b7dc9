"""What each table of a comparison holds."""

import math
from collections.abc import Iterator

import numpy as np

from platform_plugins.comparison.analysis import Comparison
from platform_plugins.comparison.labels import TUNINGS, assignments
from platform_plugins.comparison.layout import Cell, ReportTable
from platform_plugins.comparison.pairs import TIE, Method, Pair
from platform_plugins.comparison.statistics import ROUNDING
from platform_plugins.wording import listed, printable

_MOST_CLASSES_SHOWN = 30
_LEAST_P_SHOWN = 0.0001


def main_tables(comparison: Comparison) -> list[ReportTable]:
    """What a paper prints."""
    tables = [scores(comparison).upright(), ranking(comparison), pairs(comparison)]
    tables += [costs(comparison), *lone_classes(comparison)]
    return [table for table in tables if table.rows]


def scores(comparison: Comparison) -> ReportTable:
    standings = comparison.standings
    scores = np.array([standing.scores for standing in standings])
    best = min if comparison.score.lower_is_better else max

    def row(name: str, values: list[float], deviations: list[float | None]) -> list[Cell]:
        top = best(values)
        cells = (
            Cell(f"{value:.4f}", value, deviation, math.isclose(value, top, abs_tol=ROUNDING))
            for value, deviation in zip(values, deviations, strict=True)
        )
        return [Cell(name), *cells]

    rows = [
        row(name, scores[:, i].tolist(), [s.runs[i].result.score_std for s in standings])
        for i, name in enumerate(comparison.datasets)
    ]
    means = row("Mean", [s.scores.mean() for s in standings], [None] * len(standings))
    return ReportTable(
        "Scores",
        f"Mean {comparison.score.title} ± its standard deviation over the test"
        " folds. The best on each data set is in bold.",
        ["Data set", *(standing.label for standing in standings)],
        rows,
        [means],
        is_grid=True,
    )


def ranking(comparison: Comparison, bayesian: bool = True) -> ReportTable:
    """A test that was not made has no column."""
    against = {pair.model: pair for pair in comparison.against_control}
    ranks_differ = comparison.is_significant(comparison.friedman and comparison.friedman.p)
    rows = []
    for standing in comparison.standings:
        row = [Cell(standing.label), _fixed(standing.mean_rank, 3), _fixed(standing.scores.mean())]
        if pair := against.get(standing.entry):
            differs = ranks_differ and comparison.is_significant(pair.post_hoc_p)
            row += [_record(pair), _p(pair.post_hoc_p, differs), *_tests(comparison, pair)]
            if bayesian and pair.chances:
                row += [_fixed(chance, 3) for chance in pair.chances]
        elif against:
            row.append(Cell("control"))
        rows.append(row)
    header = ["Model", "Mean rank", "Mean score", "W/T/L", "Holm p", *_test_headings(comparison)]
    header += ["P(better)", "P(equiv.)", "P(worse)"]
    rows = [row + [Cell("")] * (len(header) - len(row)) for row in rows]
    caption = " ".join(_ranking_caption(comparison, bayesian))
    return ReportTable("Ranking", caption, header, rows).without_empty_columns()


def _ranking_caption(comparison: Comparison, bayesian: bool) -> Iterator[str]:
    yield "Rank 1 is best."
    if comparison.against_control:
        chosen = "" if comparison.options.control else ", chosen for its rank"
        yield (
            f"Wins, ties (within {TIE}) and losses are each model's against the control,"
            f" {comparison.control.label}{chosen}."
        )
    if friedman := comparison.friedman:
        yield (
            f"Friedman's chi-squared, corrected for ties, is {friedman.statistic:.2f} with"
            f" {len(comparison.standings) - 1} degrees of freedom ({p_statement(friedman.p)}). Holm"
            " p is its post-hoc test on the mean ranks; those depend on the other models, so the"
            " verdict does not use it."
        )
    yield from _tests_caption(comparison, comparison.control_family)
    if bayesian and (tested := [pair for pair in comparison.against_control if pair.chances]):
        kinds = sorted({"correlated t" if pair.by_fold else "signed-rank" for pair in tested})
        yield (
            f"The probabilities are the Bayesian {' or '.join(kinds)} test's, with gaps within"
            f" {comparison.options.rope:g} counted as equivalent."
        )


def pairs(comparison: Comparison) -> ReportTable:
    """Has no rows where the ranking already shows the only pair."""
    rows = [
        [
            Cell(f"{pair.model.label} against {pair.rival.label}"),
            _record(pair),
            _gain(pair.mean_gain),
            *_tests(comparison, pair),
        ]
        for pair in comparison.pairs
        if len(comparison.pairs) > 1
    ]
    opening = "The first model's wins, ties, losses and mean gain; positive is better."
    header = ["Pair", "W/T/L", "Gain", *_test_headings(comparison)]
    table = ReportTable(
        "Pairs", " ".join([opening, *_tests_caption(comparison, comparison.family)]), header, rows
    )
    return table.without_empty_columns() if rows else table


def _tests(comparison: Comparison, pair: Pair) -> list[Cell]:
    """A lone pair's p needs no adjusting."""
    adjusted = _p(pair.adjusted_p, comparison.is_significant(pair.adjusted_p))
    return [_p(pair.p), adjusted] if len(comparison.pairs) > 1 else [adjusted, Cell("")]


def _test_headings(comparison: Comparison) -> list[str]:
    names = {Method.WILCOXON: "Wilcoxon", Method.CORRECTED_T: "Corrected t"}
    return [f"{' or '.join(map(names.__getitem__, comparison.methods))} p", "Adjusted p"]


def _tests_caption(comparison: Comparison, family: str) -> Iterator[str]:
    if comparison.methods:
        tests = listed(method.value for method in comparison.methods)
        own, adjusted = _test_headings(comparison)
        yield f"{own} is two-sided, from {tests} on that pair alone."
        if len(comparison.pairs) > 1:
            yield f"{adjusted} applies Holm's correction for {family}."
        yield f"Bold marks a difference at the {comparison.options.level:g} level."


def costs(comparison: Comparison) -> ReportTable:
    rows = []
    for standing in comparison.standings:
        times = standing.fit_seconds, standing.predict_seconds, standing.total_seconds
        kilobytes = standing.model_bytes and standing.model_bytes / 1000
        amounts = [*(1000 * seconds for seconds in times), kilobytes, standing.nodes]
        rows.append([Cell(standing.label), _fixed(standing.scores.mean()), *map(_amount, amounts)])
    caption = (
        "Wall time to fit one fold and to predict its test rows, and the fitted model's size where"
        " it is recorded. Each is a geometric mean over the data sets."
    )
    if any(standing.entry.tuning for standing in comparison.standings):
        caption += " Only a nested grid's fit includes the search for hyperparameters."
    header = ["Model", "Mean score", "Fit ms", "Predict ms", "Both ms", "Size kB", "Nodes"]
    return ReportTable("Costs", caption, header, rows).without_empty_columns()


def differences(comparison: Comparison) -> ReportTable:
    against = comparison.against_control
    return ReportTable(
        "Differences",
        f"Each model's improvement in {comparison.score.title} over"
        f" {comparison.control.label}. Positive is better.",
        ["Data set", *(pair.model.label for pair in against)],
        [
            [Cell(name), *(_gain(pair.gains[name]) for pair in against)]
            for name in (comparison.datasets if against else [])
        ],
        is_grid=True,
    )


def lone_classes(comparison: Comparison) -> list[ReportTable]:
    """The table of classes, if only one data set is compared and its runs allow it."""
    table = classes(comparison, 0) if len(comparison.datasets) == 1 else None
    return [table] if table else []


def classes(comparison: Comparison, dataset: int) -> ReportTable | None:
    """Precision and recall on the data set at this position. None without confusion matrices."""
    if not (found := comparison.class_results(dataset)):
        return None
    caption = "Precision / recall of each class, over all the test folds. A dash is undefined."
    shown = np.arange(len(found.labels))
    if len(shown) > _MOST_CLASSES_SHOWN:
        recall = np.mean([tallies.recall for tallies in found.tallies.values()], axis=0)
        shown = np.argsort(recall, kind="stable")[:_MOST_CLASSES_SHOWN]
        caption += f" These {len(shown)} of the {len(found.labels):,} have the lowest mean recall."
    columns = [[Cell(found.labels[code]) for code in shown]]
    for tallies in found.tallies.values():
        shares = zip(tallies.precision[shown].tolist(), tallies.recall[shown].tolist(), strict=True)
        columns.append([Cell(f"{p:.3f} / {r:.3f}".replace("nan", "-")) for p, r in shares])
    rows = [list(row) for row in zip(*columns, strict=True)]
    return ReportTable("Classes", caption, ["Class", *found.tallies], rows, is_grid=True)


def all_classes(comparison: Comparison) -> ReportTable:
    """A row for each data set, model and class."""
    rows = []
    for position, dataset in enumerate(comparison.datasets):
        if found := comparison.class_results(position):
            for model in found.tallies:
                for label, tested, *shares in found.rows(model):
                    figures = Cell(str(tested), tested), *map(_fixed, shares)
                    rows.append([Cell(dataset), Cell(model), Cell(label), *figures])
    header = ["Data set", "Model", "Class", "Tested", "Precision", "Recall"]
    caption = "Over all the test folds and seeds. An empty cell is undefined."
    return ReportTable("Classes", caption, header, rows)


def settings(comparison: Comparison) -> ReportTable:
    rows = []
    for standing in comparison.standings:
        entry = standing.entry
        texts = [
            entry.label,
            ", ".join(dict.fromkeys(run.file.version for run in standing.runs)),
            entry.source,
            entry.discretizer,
            ", ".join(dict.fromkeys(run.file.smooth_strategy for run in standing.runs)),
            TUNINGS[entry.tuning] if entry.tuning else "",
            ", ".join(assignments(entry.hyperparameters)) or "defaults",
        ]
        rows.append([Cell(printable(text)) for text in texts])
    header = [
        "Model",
        "Version",
        "Made by",
        "Discretizer",
        "Smoothing",
        "Tuning",
        "Hyperparameters",
    ]
    caption = "As each model's result files record them."
    return ReportTable("Settings", caption, header, rows).without_empty_columns()


def _fixed(number: float | None, decimals: int = 4) -> Cell:
    return Cell("") if number is None else Cell(f"{number:.{decimals}f}", float(number))


def _gain(gain: float) -> Cell:
    return Cell(f"{gain:+.4f}", gain)


def _amount(amount: float | None) -> Cell:
    return Cell(f"{amount:,.{(amount < 100) + (amount < 10)}f}", amount) if amount else Cell("")


def _record(pair: Pair) -> Cell:
    return Cell("/".join(map(str, pair.wins_ties_losses)))


def _p(p: float | None, strong: bool = False) -> Cell:
    if p is None:
        return Cell("")
    return Cell(f"{p:.4f}" if p >= _LEAST_P_SHOWN else f"< {_LEAST_P_SHOWN}", p, strong=strong)


def p_statement(p: float) -> str:
    return f"p {'= ' * (p >= _LEAST_P_SHOWN)}{_p(p).text}"
