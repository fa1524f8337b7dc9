"""What each entry is called, and which entries a user means by a name."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from platform_plugins.arrays import grouped
from platform_plugins.comparison.effects import effects
from platform_plugins.comparison.entries import Entry
from platform_plugins.errors import InputError
from platform_plugins.registry import PREFIX
from platform_plugins.wording import printable

TUNINGS = {
    "file": "tuned per data set",
    "nested": "nested grid",
    "test-rows": "tuned on test rows",
}


def label(entries: list[Entry]) -> None:
    """Give each entry the shortest name and label that set it apart from the others."""
    models = {entry.model for entry in entries}
    for siblings in grouped(entries, lambda entry: entry.model):
        model = siblings[0].model
        bare = model.removeprefix(PREFIX)
        name = printable(model if bare in models or not bare else bare)
        differences = _differences(siblings)
        for entry, own in zip(siblings, differences, strict=True):
            twins = (s for s, theirs in zip(siblings, differences, strict=True) if theirs == own)
            source = [f"by {entry.source}"] * (len({twin.source for twin in twins}) > 1)
            text = printable(", ".join(own + source)) or "defaults" * (len(siblings) > 1)
            entry.name, entry.label = name, f"{name} ({text})" if text else name
    _number_repeats(entries)
    for entry in entries:
        entry.aliases += [entry.model, entry.name, entry.label]


def named(entries: Iterable[Entry], name: str) -> list[Entry]:
    """The entries meant by a label, a model's name, or a name and some settings in brackets."""
    entries = list(entries)
    found = (
        [entry for entry in entries if name in entry.aliases]
        or [entry for entry in entries if name.casefold() in map(str.casefold, entry.aliases)]
        or [entry for entry in entries if _describes(name, entry)]
    )
    if not found:
        labels = "; ".join(sorted(entry.label for entry in entries))
        raise InputError(f"no result is named {name!r}; there are: {labels}")
    return found


def assignments(hyperparameters: dict[str, Any]) -> list[str]:
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in hyperparameters.items()
    ]


def _differences(siblings: list[Entry]) -> list[list[str]]:
    """For each entry of one model, its settings that differ in effect from another's."""
    fixed = [set(assignments(entry.hyperparameters)) for entry in siblings if not entry.tuning]
    if 0 < len(fixed) < len(siblings):  # beside a tuned entry, whatever is not a default
        run = siblings[0].runs[0]
        fixed.append(set(assignments(effects(run.file.model, {}, run.score_name).hyperparameters)))
    usual = set.intersection(*fixed) if fixed else set()
    if len({entry.discretizer for entry in siblings}) == 1:
        usual.add(_discretizing(siblings[0]))
    if len(siblings) == 1:
        usual.add(TUNINGS["file"])  # the other kinds of tuning change what the scores mean
    smoothings = {entry.smoothing for entry in siblings} - {None}
    return [
        [trait for trait in _traits(entry) if trait not in usual]
        + [_smoothing(entry.smoothing)] * (entry.smoothing is not None and len(smoothings) > 1)
        for entry in siblings
    ]


def _traits(entry: Entry) -> list[str]:
    choice = [TUNINGS[entry.tuning]] if entry.tuning else assignments(entry.hyperparameters)
    return [*choice, _discretizing(entry)]


def _discretizing(entry: Entry) -> str:
    return "not discretized" if entry.discretizer == "none" else entry.discretizer


def _smoothing(name: str | None) -> str:
    return f"smoothing {name or 'unknown'}"


def _describes(name: str, entry: Entry) -> bool:
    """So a label still finds its entry when the folder has changed around it."""
    model, _, wanted = name.removesuffix(")").partition(" (")
    true = [*_traits(entry), f"by {entry.source}"]
    true += [_smoothing(run.file.smooth_strategy) for run in entry.runs]
    if entry.tuning in ("file", "test-rows"):
        true.append(TUNINGS["file"])
    elif not all(run.result.hyperparameters for run in entry.runs):
        true.append("defaults")
    return model in entry.aliases and set(wanted.split(", ")) <= set(", ".join(true).split(", "))


def _number_repeats(entries: list[Entry]) -> None:
    """Two tunings of one model have the same traits."""
    while repeated := {k for k, n in Counter(e.label for e in entries).items() if n > 1}:
        numbers: Counter[str] = Counter()
        for entry in entries:
            if entry.label in repeated:
                numbers[entry.label] += 1
                entry.label += f" #{numbers[entry.label]}"
