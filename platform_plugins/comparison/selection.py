"""Choosing the runs that can be ranked together, and saying what was left out and why."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from platform_plugins.comparison.entries import Entry, gather, label
from platform_plugins.comparison.options import Options, flag
from platform_plugins.comparison.runs import Protocol, Run
from platform_plugins.errors import InputError
from platform_plugins.wording import alphabetical, counted, listed

_MISMATCHES = {
    "score": "score",
    "folds": "number of folds",
    "stratified": "stratification",
    "seeds": "seeds",
    "source": "the kind of AUC (b_main inflates it by counting every tie as a success)",
}


@dataclass
class Selection:
    """A full table of like runs: every entry has one on every data set."""

    protocol: Protocol
    datasets: list[str]
    runs: dict[Entry, dict[str, Run]]


def select(runs: list[Run], options: Options, notes: list[str]) -> Selection:
    entries = _chosen_models(gather(_filtered(runs, options)), options.model)
    protocol = _shared_protocol(entries)
    if protocol.source == "b_main":
        notes.append(
            "These areas are b_main's, which counts every tie as a success. That favours models"
            " with few distinct probabilities, such as trees."
        )
    table = {entry: _latest_runs(entry, notes) for entry in entries}
    _drop_sparse_entries(table, notes)
    datasets = sorted({name for runs in table.values() for name in runs}, key=alphabetical)
    usable = [name for name in datasets if _is_usable(name, table, notes)]
    if not usable:
        raise InputError("no data set has comparable scores for all the models")
    label(list(table))
    return Selection(protocol, usable, table)


def named(entries: Iterable[Entry], name: str) -> list[Entry]:
    """The entries that a user means by a label or a model's name."""
    entries = list(entries)
    found = [entry for entry in entries if name in entry.aliases]
    found = found or [e for e in entries if name.casefold() in map(str.casefold, e.aliases)]
    if not found:
        labels = "; ".join(sorted(entry.label for entry in entries))
        raise InputError(f"no result is named {name!r}; there are: {labels}")
    return found


def _filtered(runs: list[Run], options: Options) -> list[Run]:
    for name in Protocol._fields:
        wanted = getattr(options, name)
        if wanted is not None:
            values = [getattr(run if name == "source" else run.protocol, name) for run in runs]
            if wanted not in values:
                present = listed(sorted({flag(name, value) for value in values}))
                raise InputError(f"no result matches {flag(name, wanted)}; there are {present}")
            runs = [run for run, value in zip(runs, values, strict=True) if value == wanted]
    datasets = {run.dataset for run in runs}
    for name in options.dataset:
        if name not in datasets:
            present = listed(sorted(datasets, key=alphabetical))
            raise InputError(f"no result is on the data set {name!r}; there are {present}")
    return [run for run in runs if run.dataset in (options.dataset or datasets)]


def _chosen_models(entries: list[Entry], names: tuple[str, ...]) -> list[Entry]:
    chosen = {entry for name in names for entry in named(entries, name)}
    return [entry for entry in entries if entry in chosen or not names]


def _shared_protocol(entries: list[Entry]) -> Protocol:
    groups: dict[Protocol, set[str]] = defaultdict(set)
    for entry in entries:
        for run in entry.runs:
            groups[run.protocol].add(entry.name)
    if len(groups) == 1:
        return next(iter(groups))
    differing = [n for n in Protocol._fields if len({getattr(p, n) for p in groups} - {None}) > 1]
    lines = [
        f"these results cannot be ranked together: they differ in"
        f" {listed(_MISMATCHES[name] for name in differing)}.",
        "Rerun the models with the same settings, or choose one group with its options:",
    ]
    for protocol, models in sorted(groups.items(), key=lambda group: -len(group[1])):
        values = {name: getattr(protocol, name) for name in differing}
        flags = " ".join(flag(name, value) for name, value in values.items() if value is not None)
        lines.append(f"  {flags}    ({listed(sorted(models), at_most=6)})")
    raise InputError("\n".join(lines))


def _latest_runs(entry: Entry, notes: list[str]) -> dict[str, Run]:
    """One run per data set. A rerun replaces the earlier ones, whether it scored better or not."""
    latest = {run.dataset: run for run in entry.runs}
    replaced = [run for run in entry.runs if run is not latest[run.dataset]]
    changed = {r.dataset for r in replaced if r.result.score != latest[r.dataset].result.score}
    if changed:
        notes.append(
            f"{entry.label} was run again with the same settings but scored differently on"
            f" {listed(sorted(changed), at_most=6)}; the newest run is used."
        )
    elif replaced:
        notes.append("Some runs were repeated with the same settings and scores; each counts once.")
    return latest


def _drop_sparse_entries(table: dict[Entry, dict[str, Run]], notes: list[str]) -> None:
    """A model tried on a few data sets must not cost the others all the rest."""
    scored = {
        entry: {name for name, run in runs.items() if run.result.score is not None}
        for entry, runs in table.items()
    }
    counts = Counter(name for names in scored.values() for name in names)
    usual = {name for name, count in counts.items() if 2 * count > len(table)}
    for entry, names in scored.items():
        if 2 * len(names & usual) < len(usual):
            del table[entry]
            notes.append(
                f"Left out {entry.label}: it has a score on {len(names & usual)} of the"
                f" {counted(len(usual), 'data set')} that most models share. Run it on the rest, or"
                " choose data sets with -d."
            )


def _is_usable(dataset: str, table: dict[Entry, dict[str, Run]], notes: list[str]) -> bool:
    runs = {entry.label: runs.get(dataset) for entry, runs in table.items()}
    present = {name: run for name, run in runs.items() if run}
    if absent := [name for name in runs if name not in present]:
        problem = (
            f"there is no result for {listed(absent, at_most=6)}. Run what is missing, or choose"
            " models with -m"
        )
    elif null := [name for name, run in present.items() if run.result.score is None]:
        problem = (
            f"the score of {listed(null, at_most=6)} is null, as happens to AUC when a test fold"
            " lacks a class"
        )
    elif not (problem := _data_mismatch(present)):
        return True
    notes.append(f"Left out {dataset}: {problem}.")
    return False


def _data_mismatch(runs: dict[str, Run]) -> str:
    by_shape, by_digest = defaultdict(list), defaultdict(list)
    for name, run in runs.items():
        result = run.result
        by_shape[result.samples, result.features, result.classes].append(name)
        if result.data_digest:
            by_digest[result.data_digest].append(name)
    if len(by_shape) > 1:
        sides = "; ".join(
            f"{rows} rows, {features} features and {classes} classes for {listed(names, at_most=3)}"
            for (rows, features, classes), names in by_shape.items()
        )
        return (
            f"the runs saw different data ({sides}). Rerun them on the same file; b_main drops rows"
            " with missing values, and so does `run --drop-missing`"
        )
    if len(by_digest) > 1:
        sides = " against ".join(listed(names, at_most=3) for names in by_digest.values())
        return f"the runs saw different rows ({sides}). Rerun them on the same file"
    return ""
