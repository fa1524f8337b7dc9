"""What a results folder holds, whether or not it can all be ranked together."""

from pathlib import Path
from statistics import fmean

from platform_plugins.arrays import grouped
from platform_plugins.comparison.entries import Entry, Runs, gather
from platform_plugins.comparison.labels import label
from platform_plugins.comparison.layout import Cell, ReportTable
from platform_plugins.comparison.reading import read_runs
from platform_plugins.wording import alphabetical, listed, printable


def inventory(folder: Path, notes: list[str]) -> ReportTable:
    """A row for each entry and way of evaluating it; like ways stand together."""
    entries = gather(read_runs(folder, (), notes))
    label(entries)
    groups = [
        (entry, runs)
        for entry in sorted(entries, key=lambda entry: alphabetical(entry.label))
        for runs in grouped(entry.runs, lambda run: (run.protocol, run.split))
    ]
    groups.sort(key=lambda group: (group[1][0].protocol[:-1], group[1][0].split))
    header = ["Model", "Score", "Mean", "Data sets", "Folds", "Seeds", "Split", "Discretizer"]
    header += ["Made by", "Files", "Newest"]
    rows = [[Cell(printable(text)) for text in _row(*group)] for group in groups]
    return ReportTable(f"Results in {folder}", "", header, rows)


def _row(entry: Entry, runs: Runs) -> list[str]:
    newest, latest = runs[-1], {run.dataset: run.result.score for run in runs}
    protocol, scores = newest.protocol, [score for score in latest.values() if score is not None]
    return [
        entry.label,
        protocol.score,
        f"{fmean(scores):.4f}" if len(scores) == len(latest) else "undefined",
        listed(sorted(latest, key=alphabetical), at_most=3),
        f"{protocol.folds}{' stratified' * protocol.stratified}",
        " ".join(map(str, protocol.seeds)),
        newest.split,
        entry.discretizer,
        entry.source,
        str(len({run.path for run in runs})),
        newest.saved,
    ]
