"""Choosing the runs that can be ranked together, and saying what was left out and why."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from platform_plugins.comparison.entries import Entry, gather
from platform_plugins.comparison.labels import label, named
from platform_plugins.comparison.options import Options, flag
from platform_plugins.comparison.runs import Protocol, Run
from platform_plugins.comparison.statistics import ROUNDING
from platform_plugins.errors import InputError
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import alphabetical, counted, listed

_MISMATCHES = {
    "score": "score",
    "folds": "number of folds",
    "stratified": "stratification",
    "seeds": "seeds",
    "source": "the kind of AUC (b_main inflates it by counting every tie as a success)",
    "split": "how the rows were dealt into folds",
}


@dataclass
class Selection:
    protocol: Protocol
    entries: list[Entry]
    datasets: list[str]  # those on which all the entries can be ranked


def select(runs: list[Run], options: Options, notes: list[str]) -> Selection:
    runs = _filtered(runs, options)
    if options.score:
        runs = _scored_by(options.score, runs, notes)
    entries = _on_datasets(gather(runs), options.dataset)
    label(entries)
    entries = _without_unlike_rescored_runs(_chosen_models(entries, options.model), notes)
    protocol = _shared_protocol(entries)
    _refuse_mixed_splits(entries)
    for entry in entries:
        entry.latest = _latest_runs(entry, notes)
    entries = _without_sparse_entries(entries, notes)
    datasets = sorted({name for entry in entries for name in entry.latest}, key=alphabetical)
    usable = [name for name in datasets if _is_usable(name, entries, notes)]
    if not usable:
        raise InputError("no data set has comparable scores for all the models")
    label(entries)
    return Selection(protocol, entries, usable)


def _filtered(runs: list[Run], options: Options) -> list[Run]:
    for name in ("folds", "stratified", "seeds", "source", "split"):
        if (wanted := getattr(options, name)) not in (None, ()):
            values = [getattr(run if hasattr(run, name) else run.protocol, name) for run in runs]
            accepted = wanted if name == "split" else [wanted]
            _require(name, accepted, values)
            runs = [run for run, value in zip(runs, values, strict=True) if value in accepted]
    return runs


def _require(
    name: str, wanted: Iterable[object], present: Collection[object], hint: str = ""
) -> None:
    for value in wanted:
        if value not in present:
            others = listed(sorted({flag(name, other) for other in present}))
            raise InputError(f"no result matches {flag(name, value)}; there are {others}{hint}")


def _scored_by(score: str, runs: list[Run], notes: list[str]) -> list[Run]:
    scored = [own for run in runs if score in SCORES and (own := run.scored_by(score))]
    computable = [name for name, known in SCORES.items() if known.of_counts]
    if not scored:
        hint = f". Where files hold confusion matrices, those give {listed(computable)}"
        _require("score", [score], {run.score_name for run in runs}, hint)
    lacking = {run.file.model for run in runs} - {run.file.model for run in scored}
    if lacking and score in computable:
        notes.append(
            f"Left out {listed(sorted(lacking), at_most=6)}: no confusion matrices to compute"
            f" {SCORES[score].title} from. b_main records them only when it discretizes."
        )
    return scored


def _on_datasets(entries: list[Entry], names: tuple[str, ...]) -> list[Entry]:
    datasets = {run.dataset for entry in entries for run in entry.runs}
    for name in names:
        if name not in datasets:
            present = listed(sorted(datasets, key=alphabetical))
            raise InputError(f"no result is on the data set {name!r}; there are {present}")
    return _keeping(entries, lambda run: run.dataset in (names or datasets))


def _keeping(entries: list[Entry], is_kept: Callable[[Run], bool]) -> list[Entry]:
    for entry in entries:
        entry.runs = list(filter(is_kept, entry.runs))
    return [entry for entry in entries if entry.runs]


def _chosen_models(entries: list[Entry], names: tuple[str, ...]) -> list[Entry]:
    chosen = {entry for name in names for entry in named(entries, name)}
    return [entry for entry in entries if entry in chosen or not names]


def _without_unlike_rescored_runs(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """Runs made for another score join those made for this one, but never stand in their way."""
    runs = [run for entry in entries for run in entry.runs]
    wanted = {run.protocol for run in runs if not run.is_rescored}
    if unlike := {run.file.model for run in runs if wanted and run.protocol not in wanted}:
        models = listed(sorted(unlike), at_most=6)
        notes.append(f"Left out runs of {models} that have another score and other folds.")
    return _keeping(entries, lambda run: not wanted or run.protocol in wanted)


def _shared_protocol(entries: list[Entry]) -> Protocol:
    groups: dict[Protocol, set[str]] = defaultdict(set)
    for entry in entries:
        for run in entry.runs:
            groups[run.protocol].add(entry.name)
    if len(groups) == 1:
        return next(iter(groups))
    differing = [n for n in Protocol._fields if len({getattr(p, n) for p in groups} - {None}) > 1]
    choices = {
        " ".join(flag(n, value) for n in differing if (value := getattr(p, n)) is not None): models
        for p, models in groups.items()
    }
    raise _refusal(differing, choices)


def _refuse_mixed_splits(entries: list[Entry]) -> None:
    """Each data set may be split in its own way, but in only one."""
    splits: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in entries:
        for run in entry.runs:
            splits[run.dataset][run.split].add(entry.name)
    for groups in splits.values():
        if len(groups) > 1:
            others = sorted({split for own in splits.values() for split in own} - groups.keys())
            choices = {flag("split", (split, *others)): models for split, models in groups.items()}
            raise _refusal(["split"], choices)


def _refusal(differing: list[str], choices: dict[str, set[str]]) -> InputError:
    """`choices` holds the options that choose each group, and its models."""
    lines = [
        f"these results cannot be ranked together: they differ in"
        f" {listed(_MISMATCHES[name] for name in differing)}.",
        "Rerun the models with the same settings, or choose one group with its options:",
    ]
    for flags, models in sorted(choices.items(), key=lambda group: -len(group[1])):
        lines.append(f"  {flags}    ({listed(sorted(models), at_most=6)})")
    if "score" in differing:
        lines.append("--score also takes every run whose confusion matrices give that score.")
    return InputError("\n".join(lines))


def _latest_runs(entry: Entry, notes: list[str]) -> dict[str, Run]:
    """One run per data set. A rerun replaces the earlier ones, whether it scored better or not."""
    latest = {run.dataset: run for run in entry.runs}
    replaced = [run for run in entry.runs if run is not latest[run.dataset]]
    changed = {r.dataset for r in replaced if abs(r.merit - latest[r.dataset].merit) > ROUNDING}
    if changed:
        notes.append(
            f"{entry.label} was run again with the same settings but scored differently on"
            f" {listed(sorted(changed), at_most=6)}; the newest run is used."
        )
    elif replaced:
        notes.append("Some runs were repeated with the same settings and scores; each counts once.")
    return {name: latest[name] for name in sorted(latest, key=alphabetical)}


def _without_sparse_entries(entries: list[Entry], notes: list[str]) -> list[Entry]:
    """A model tried on a few data sets must not cost the others all the rest."""
    scored = {
        entry: {name for name, run in entry.latest.items() if run.result.score is not None}
        for entry in entries
    }
    counts = Counter(name for names in scored.values() for name in names)
    usual = {name for name, count in counts.items() if 2 * count > len(entries)}
    sparse = [entry for entry in entries if 2 * len(scored[entry] & usual) < len(usual)]
    notes += (
        f"Left out {entry.label}: it has a score on {len(scored[entry] & usual)} of the"
        f" {counted(len(usual), 'data set')} that most models share. Run it on the rest, or choose"
        " data sets with -d."
        for entry in sparse
    )
    return [entry for entry in entries if entry not in sparse]


def _is_usable(dataset: str, entries: list[Entry], notes: list[str]) -> bool:
    runs = {entry.label: entry.latest.get(dataset) for entry in entries}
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
        by_shape[run.shape].append(name)
        if run.result.data_digest:
            by_digest[run.result.data_digest].append(name)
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
