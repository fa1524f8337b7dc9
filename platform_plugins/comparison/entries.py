"""Gathering runs into entries: one model with one set of settings, under a label of its own."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platform_plugins.comparison.runs import Run, is_tuned
from platform_plugins.registry import PREFIX
from platform_plugins.wording import printable

_TUNED = "tuned per data set"


@dataclass(eq=False)
class Entry:
    model: str  # as result files name it
    hyperparameters: dict[str, Any]  # by data set if `tuned`
    tuned: bool
    discretizer: str
    smoothing: str
    source: str
    runs: list[Run] = field(default_factory=list)  # oldest first
    name: str = ""  # the model's, with the prefix only where that tells two models apart
    label: str = ""  # the name, and what tells this entry from the others of that name
    aliases: list[str] = field(default_factory=list)  # all that it has been called

    def traits(self) -> list[str]:
        """Everything that can set it apart from another entry of its model."""
        return [
            *([_TUNED] if self.tuned else self.assignments()),
            "not discretized" if self.discretizer == "none" else self.discretizer,
            f"smoothing {self.smoothing or 'unknown'}",
            f"by {self.source}",
        ]

    def assignments(self) -> list[str]:
        return [f"{key}={_shown(value)}" for key, value in self.hyperparameters.items()]


def gather(runs: list[Run]) -> list[Entry]:
    """Labelled entries. Files of the same settings make one entry, whatever their data sets."""
    entries: dict[str, Entry] = {}
    by_file: dict[Path, Entry] = {}
    for run in runs:
        if run.path not in by_file:
            entry = _entry_of(run)
            by_file[run.path] = entries.setdefault(json.dumps(vars(entry), sort_keys=True), entry)
        by_file[run.path].runs.append(run)
    label(list(entries.values()))
    return list(entries.values())


def label(entries: list[Entry]) -> None:
    """Give each entry the shortest name and label that set it apart from the others."""
    by_model = defaultdict(list)
    for entry in entries:
        by_model[entry.model].append(entry)
    for model, siblings in by_model.items():
        bare = model.removeprefix(PREFIX)
        name = printable(model if bare in by_model or not bare else bare)
        shared = set.intersection(*(set(entry.traits()) for entry in siblings))
        for entry in siblings:
            own = ", ".join(t for t in entry.traits() if t not in shared or t == _TUNED)
            entry.name = name
            entry.label = f"{name} ({printable(own) or 'defaults'})" if len(siblings) > 1 else name
    _number_repeats(entries)
    for entry in entries:
        entry.aliases += [entry.model, entry.name, entry.label]


def _entry_of(run: Run) -> Entry:
    file, tuned = run.file, is_tuned(run.file)
    by_dataset = {result.dataset: result.hyperparameters for result in file.results}
    hyperparameters: dict[str, Any] = by_dataset if tuned else run.result.hyperparameters
    return Entry(
        file.model, hyperparameters, tuned, run.discretizer, file.smooth_strategy, run.source
    )


def _number_repeats(entries: list[Entry]) -> None:
    """Two tunings of one model have the same traits."""
    while repeated := {k for k, n in Counter(e.label for e in entries).items() if n > 1}:
        numbers: Counter[str] = Counter()
        for entry in entries:
            if entry.label in repeated:
                numbers[entry.label] += 1
                entry.label += f" #{numbers[entry.label]}"


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
