"""Where hyperparameters come from, and which of several models each one is meant for."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec

from platform_plugins.datasets import read_json
from platform_plugins.errors import InputError
from platform_plugins.harness.configured import ConfiguredModel, Hyperparameters
from platform_plugins.harness.results import TuningKind
from platform_plugins.harness.scores import SCORES


class _Entry(msgspec.Struct):
    hyperparameters: Hyperparameters | None  # the platform writes an empty set as null


class _HyperFile(msgspec.Struct):
    results: dict[str, _Entry]
    model: str = ""  # grid output names the model that it tuned
    nested: Any = None  # only grid output has this, and every row had a part in its choice


class _BestResult(msgspec.Struct, array_like=True):
    score: Any
    hyperparameters: Hyperparameters | None


def share_out(given: Mapping[str, Any], models: Sequence[ConfiguredModel]) -> list[ConfiguredModel]:
    """Give a hyperparameter to each model that has it, and an object under a name to that model."""
    names = {name for model in models for name in model.names}
    for key, value in given.items():
        if key in names and not isinstance(value, dict):
            raise InputError(f"the hyperparameters under {key!r} must be a JSON object")
        if key not in names and not any(key in model.valid for model in models):
            valid = "; ".join(f"{m.name} has {', '.join(m.effective) or 'none'}" for m in models)
            raise InputError(f"no chosen model has a hyperparameter {key!r}: {valid}")
    takers = {key: _takers(key, value, models) for key, value in given.items()}
    return [
        model.set(
            {key: value for key, value in given.items() if model in takers[key]}
            | given.get(model.name, {})
            | given.get(model.platform_name, {})
        )
        for model in models
    ]


def _takers(key: str, value: Any, models: Sequence[ConfiguredModel]) -> list[ConfiguredModel]:
    """The models that have this key, but those for which it is only a synonym come second."""
    taking = [model for model in models if key in model.valid]
    return [
        m for m in taking if key in m.effective or key in m.set({key: value}).effective
    ] or taking


@dataclass(frozen=True)
class Tuning:
    """A file's hyperparameters for each data set."""

    path: Path
    by_dataset: dict[str, Hyperparameters | None]
    kind: TuningKind
    model: str = ""  # if this is one of the models that run, the others keep their values

    @classmethod
    def from_hyper_file(cls, path: Path) -> "Tuning":
        content = read_json(path, _HyperFile)
        by_dataset = {name: entry.hyperparameters for name, entry in content.results.items()}
        return cls(path, by_dataset, "test-rows" if content.nested else "file", content.model)

    @classmethod
    def from_best_results(cls, folder: Path, score: str, model: ConfiguredModel) -> "Tuning":
        """What `b_best` recorded for the model."""
        if SCORES[score].lower_is_better:
            raise InputError(
                f"b_best keeps the highest {SCORES[score].title}, which is the worst; tune with"
                " grid, and use --hyper-file"
            )
        path = model.find_file(folder, f"best_results_{score}_{{}}.json")
        content = read_json(path, dict[str, _BestResult])
        by_dataset = {name: best.hyperparameters for name, best in content.items()}
        return cls(path, by_dataset, "test-rows", model.name)

    def apply(
        self, dataset: str, models: Sequence[ConfiguredModel], warn: Callable[[str], None]
    ) -> list[ConfiguredModel]:
        if dataset not in self.by_dataset:
            warn(f"{self.path} has no hyperparameters for {dataset}, so the defaults are used")
        given = self.by_dataset.get(dataset) or {}
        if any(self.model in model.names for model in models):
            given, keys = {self.model: given}, {self.model}
        else:
            keys = {key for values in self.by_dataset.values() for key in values or ()}
        try:
            models = share_out(given, models)
        except InputError as error:
            raise InputError(f"{self.path}, data set {dataset}: {error}") from error
        return [
            replace(model, tuning=self.kind) if keys & {*model.names, *model.valid} else model
            for model in models
        ]
