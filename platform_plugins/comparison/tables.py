"""The comparison's tables, in a form that every output format can write."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from platform_plugins.comparison.analysis import TIE, Comparison, Pair
from platform_plugins.comparison.statistics import ROUNDING
from platform_plugins.wording import printable


@dataclass(frozen=True)
class Cell:
    text: str
    number: float | None = None  # in full, for a spreadsheet
    deviation: float | None = None
    strong: bool = False

    @property
    def spread(self) -> str:
        return "" if self.deviation is None else f"±{self.deviation:.3f}"


@dataclass(frozen=True)
class ReportTable:
    """The first column names the rows."""

    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    footer: list[list[Cell]]

    @property
    def has_deviations(self) -> bool:
        """Then its figures align on the left, which keeps the footer's means under the others."""
        return any(cell.deviation is not None for cell in self.rows[0])

    def widths(self) -> list[int]:
        """The characters that each column needs, if its heading wraps."""
        return [
            max(*map(len, title.split() or [""]), *(len(cell.text + cell.spread) for cell in cells))
            for title, *cells in zip(self.header, *self.rows, *self.footer, strict=True)
        ]

    def upright(self) -> Self:
        """A grid of data sets and models, turned if that puts its longer side down the page."""
        if len(self.header) - 1 <= max(len(self.rows), 5):
            return self
        names, *columns = zip(*self.rows, strict=True)
        rows = [[Cell(name), *cells] for name, cells in zip(self.header[1:], columns, strict=True)]
        return replace(self, header=["Model", *(cell.text for cell in names)], rows=rows, footer=[])

    def parts(self, width: int) -> Iterator[Self]:
        """Its columns dealt into tables of at most `width` characters, each with the row names."""
        widths = [2 + needed for needed in self.widths()]
        widths[0] = min(widths[0], width // 3)  # long names wrap
        columns = range(1, len(widths))
        for count in columns:  # as few parts as fit, of about the same size
            size = math.ceil(len(columns) / count)
            groups = [[0, *columns[start : start + size]] for start in range(0, len(columns), size)]
            if all(sum(widths[column] for column in group) <= width for group in groups):
                break
        for group in groups:
            yield self.keeping(group)

    def keeping(self, columns: list[int]) -> Self:
        return replace(
            self,
            header=[self.header[column] for column in columns],
            rows=[[row[column] for column in columns] for row in self.rows],
            footer=[[row[column] for column in columns] for row in self.footer],
        )

    def without_empty_columns(self) -> Self:
        columns = enumerate(zip(*self.rows, strict=True))
        return self.keeping([i for i, cells in columns if i == 0 or any(c.text for c in cells)])


def main_tables(comparison: Comparison) -> list[ReportTable]:
    """What a paper prints."""
    tables = [scores(comparison).upright(), ranking(comparison), pairs(comparison)]
    return [table for table in tables if table.rows]


def scores(comparison: Comparison) -> ReportTable:
    standings = comparison.standings
    best = min if comparison.score.lower_is_better else max

    def row(name: str, values: list[float], deviations: list[float | None]) -> list[Cell]:
        top = best(values)
        cells = (
            Cell(f"{value:.4f}", value, deviation, math.isclose(value, top, abs_tol=ROUNDING))
            for value, deviation in zip(values, deviations, strict=True)
        )
        return [Cell(name), *cells]

    rows = [
        row(name, [s.scores[i] for s in standings], [s.runs[i].result.score_std for s in standings])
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
    )


def ranking(comparison: Comparison, bayesian: bool = True) -> ReportTable:
    """A test that was not made has no column."""
    against = {pair.model.label: pair for pair in comparison.against_control}
    rows = []
    for standing in comparison.standings:
        mean, fit_ms = float(standing.scores.mean()), standing.fit_seconds * 1000
        row = [
            Cell(standing.label),
            Cell(f"{standing.mean_rank:.3f}", standing.mean_rank),
            Cell(f"{mean:.4f}", mean),
            Cell(f"{fit_ms:,.{(fit_ms < 100) + (fit_ms < 10)}f}", fit_ms),
        ]
        if pair := against.get(standing.label):
            differs = comparison.ranks_differ and comparison.is_significant(pair.holm_p)
            row += [_record(pair), _p(pair.holm_p, differs), _p(pair.wilcoxon_p)]
            if bayesian and pair.chances:
                row += [Cell(f"{chance:.3f}", chance) for chance in pair.chances]
        elif against:
            row.append(Cell("control"))
        rows.append(row)
    header = ["Model", "Mean rank", "Mean score", "Fit ms", "W/T/L", "Holm p", "Wilcoxon p"]
    header += ["P(better)", "P(equiv.)", "P(worse)"]
    rows = [row + [Cell("")] * (len(header) - len(row)) for row in rows]
    return ReportTable(
        "Ranking", _ranking_caption(comparison), header, rows, []
    ).without_empty_columns()


def _ranking_caption(comparison: Comparison) -> str:
    caption = "Rank 1 is best. Fit time is the geometric mean over the data sets."
    if not comparison.against_control:
        return caption
    chosen = "" if comparison.options.control else ", chosen for its rank"
    caption += (
        f" Wins, ties (within {TIE}) and losses are each model's against the control,"
        f" {comparison.control.label}{chosen}."
    )
    if friedman := comparison.friedman:
        caption += (
            f" Friedman's chi-squared, corrected for ties, is {friedman.statistic:.2f} with"
            f" {len(comparison.standings) - 1} degrees of freedom. Holm p is its post-hoc test, in"
            f" bold where both are below {comparison.options.level:g}."
        )
    if comparison.against_control[0].wilcoxon_p is not None:
        caption += " Wilcoxon p is exact, two-sided and unadjusted."
    if comparison.against_control[0].chances:
        caption += (
            " The probabilities are the Bayesian signed-rank test's, with gaps within"
            f" {comparison.options.rope:g} counted as equivalent."
        )
    return caption


def pairs(comparison: Comparison) -> ReportTable:
    """Has no rows where the ranking already shows the only pair."""
    rows = [
        [
            Cell(f"{pair.model.label} against {pair.rival.label}"),
            _record(pair),
            Cell(f"{pair.gains.mean():+.4f}", float(pair.gains.mean())),
            _p(pair.wilcoxon_p),
            _p(pair.holm_p, comparison.is_significant(pair.holm_p)),
        ]
        for pair in comparison.pairs
    ]
    caption = "The first model's wins, ties, losses and mean gain; positive is better."
    if rows and comparison.pairs[0].wilcoxon_p is not None:
        caption += (
            " Wilcoxon's signed-rank test is exact and two-sided; Holm's method adjusts it for all"
            f" {len(rows)} pairs, in bold where below {comparison.options.level:g}."
        )
    table = ReportTable(
        "Pairs", caption, ["Pair", "W/T/L", "Gain", "Wilcoxon p", "Adjusted p"], rows, []
    )
    return table.without_empty_columns() if len(rows) > 1 else replace(table, rows=[])


def differences(comparison: Comparison) -> ReportTable:
    against = comparison.against_control
    return ReportTable(
        "Differences",
        f"Each model's improvement in {comparison.score.title} over"
        f" {comparison.control.label}. Positive is better.",
        ["Data set", *(pair.model.label for pair in against)],
        [
            [Cell(name), *(Cell(f"{pair.gains[i]:+.4f}", pair.gains[i]) for pair in against)]
            for i, name in enumerate(comparison.datasets if against else [])
        ],
        [],
    )


def settings(comparison: Comparison) -> ReportTable:
    rows = []
    for standing in comparison.standings:
        entry = standing.entry
        texts = [
            entry.label,
            ", ".join(dict.fromkeys(run.file.version for run in standing.runs)),
            entry.source,
            entry.discretizer,
            ", ".join(entry.assignments()) or "defaults",
        ]
        rows.append([Cell(printable(text)) for text in texts])
    header = ["Model", "Version", "Made by", "Discretizer", "Hyperparameters"]
    return ReportTable("Settings", "As each model's result files record them.", header, rows, [])


def _record(pair: Pair) -> Cell:
    return Cell("/".join(map(str, pair.wins_ties_losses)))


def _p(p: float | None, strong: bool = False) -> Cell:
    return Cell("") if p is None else Cell(p_value(p), p, strong=strong)


def p_value(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.4f}"
