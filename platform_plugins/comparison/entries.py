"""Gathering runs into entries: one model with one set of settings."""

import json
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from platform_plugins.arrays import grouped
from platform_plugins.comparison.effects import Effects, effects
from platform_plugins.comparison.provenance import hyper_file
from platform_plugins.comparison.runs import Run
from platform_plugins.harness.results import TuningKind

Runs: TypeAlias = list[Run]


@dataclass(eq=False)
class Entry:
    model: str  # as result files name it
    discretizer: str
    smoothing: str | None  # None where it has no effect
    source: str
    tuning: TuningKind | None
    hyperparameters: dict[str, Any]  # by data set if it is tuned
    runs: Runs  # oldest first
    latest: dict[str, Run] = field(default_factory=dict)  # by data set, in the order shown
    name: str = ""  # the model's, with the prefix only where that tells two models apart
    label: str = ""  # the name, and what tells this entry from the others of that name
    aliases: list[str] = field(default_factory=list)  # all that it has been called


def gather(runs: Runs) -> list[Entry]:
    """Files of the same settings make one entry, whatever their data sets. Oldest first."""
    age = {run: position for position, run in enumerate(runs)}
    entries = [entry for own in grouped(runs, lambda r: r.file.model) for entry in _entries(own)]
    for entry in entries:
        entry.runs.sort(key=age.__getitem__)
    return sorted(entries, key=lambda entry: age[entry.runs[0]])


def _entries(runs: Runs) -> list[Entry]:
    """Of one model."""
    recorded = {(_choice(run), run.file.smooth_strategy) for run in runs}

    def in_effect(run: Run) -> Effects:
        if len(recorded) == 1:  # nothing to tell apart, so the model's library is not loaded
            return Effects(run.result.hyperparameters, uses_smoothing=True)
        return effects(run.file.model, run.result.hyperparameters, run.score_name)

    def family(run: Run) -> tuple[str, str | None, str, TuningKind | None]:
        smoothing = run.file.smooth_strategy if in_effect(run).uses_smoothing else None
        return run.discretizer, smoothing, run.source, None if run.tuning == "file" else run.tuning

    entries = []
    for kin in grouped(runs, family):
        discretizer, smoothing, source, mark = family(kin[0])
        fixed, tuned = [], []
        for whole in _wholes(kin):
            is_tuned = mark or len({_text(in_effect(run).hyperparameters) for run in whole}) > 1
            if is_tuned:
                tuned.append((mark or "file", {r.dataset: _chosen(r) for r in whole}, whole))
            else:
                fixed += whole
        alike = grouped(fixed, lambda run: _text(in_effect(run).hyperparameters))
        for settings in (*tuned, *((None, in_effect(a[0]).hyperparameters, a) for a in alike)):
            entries.append(Entry(runs[0].file.model, discretizer, smoothing, source, *settings))
    return entries


def _wholes(runs: Runs) -> list[Runs]:
    """The runs of one family, with the jobs of a split experiment put together again."""
    fixed = grouped((run for run in runs if not run.tuning), _choice)
    jobs = grouped((run for run in runs if run.tuning), lambda run: run.path)
    by_source = grouped(jobs, lambda job: hyper_file(job[0].file))
    tuned = [whole for own in by_source for whole in _joined(own)]

    # A job on one data set cannot show that it was tuned. It counts as such if no rival choice of
    # as narrow a reach was tried there, as it would be in a sweep over hyperparameters.
    reach = len(_choices(runs))
    narrow = [group for group in fixed if len(_choices(group)) < reach]
    tries = Counter(dataset for group in narrow for dataset in _choices(group))
    parts = [group for group in narrow if all(tries[name] == 1 for name in _choices(group))]
    return [*_joined([*tuned, *parts]), *(group for group in fixed if group not in parts)]


def _joined(parts: list[Runs]) -> list[Runs]:
    """Each part joins a whole that it never contradicts: the one that it repeats least."""
    wholes: list[Runs] = []
    for part in parts:
        own, repeats = _choices(part), {}
        for position, theirs in enumerate(map(_choices, wholes)):
            shared = own.keys() & theirs.keys()
            if all(own[dataset] == theirs[dataset] for dataset in shared):
                repeats[position] = len(shared)
        if repeats:
            wholes[min(repeats, key=repeats.__getitem__)] += part
        else:
            wholes.append(list(part))
    return wholes


def _choices(runs: Runs) -> dict[str, str]:
    return {run.dataset: _choice(run) for run in runs}


def _choice(run: Run) -> str:
    return _text(_chosen(run))


def _chosen(run: Run) -> dict[str, Any]:
    """What the user chose: in a nested search, each fold finds its own hyperparameters."""
    if run.tuning == "nested":
        return {"grid": run.result.grid, "score": run.file.score_name}
    return run.result.hyperparameters


def _text(hyperparameters: dict[str, Any]) -> str:
    return json.dumps(hyperparameters, sort_keys=True)
