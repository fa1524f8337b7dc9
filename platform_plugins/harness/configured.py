"""A registered model with its hyperparameters, in a form that another process can rebuild."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Any, Self, TypeAlias

import msgspec

from platform_plugins import registry
from platform_plugins.errors import InputError
from platform_plugins.harness.results import TuningKind
from platform_plugins.interfaces import Classifier
from platform_plugins.version import VERSION

Hyperparameters: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class ConfiguredModel:
    name: str
    versions: dict[str, str]  # of this package, the plugin's package and the model
    modules: tuple[str, ...]  # of the plugin, and of the model's class
    given: Hyperparameters
    effective: Hyperparameters  # as JSON values
    valid: tuple[str, ...]  # the keys that it takes, synonyms among them
    tuning: TuningKind | None = None  # where the given ones come from

    @classmethod
    def with_defaults(cls, name: str) -> Self:
        name = registry.installed().resolve(name)
        model = registry.installed().create(name)
        modules = registry.installed().owners[name].module, type(model).__module__
        valid = tuple(model.getValidHyperparameters())
        return cls(name, _versions(name, model), modules, {}, _effective(model), valid)

    @property
    def platform_name(self) -> str:
        return registry.PREFIX + self.name

    @property
    def names(self) -> tuple[str, str]:
        return self.platform_name, self.name

    @property
    def version(self) -> str:
        return self.versions[self.platform_name]

    def set(self, hyperparameters: Mapping[str, Any]) -> Self:
        """A copy with these values too, once the model has accepted them."""
        changed = replace(self, given={**self.given, **hyperparameters})
        try:
            if isinstance(base := changed.given.get("base_model"), str):  # whose code counts too
                changed = replace(changed, modules=self.modules + self.with_defaults(base).modules)
            return replace(changed, effective=_effective(changed.create()))
        except (ValueError, TypeError) as error:
            raise InputError(f"hyperparameters of {self.name}: {error}") from error

    def create(self) -> Classifier:
        """A new, unfitted model."""
        model = registry.installed().create(self.name)
        if (here := _versions(self.name, model)) != self.versions:
            raise InputError(f"a worker has the versions {here}, but the run uses {self.versions}")
        if self.given:
            model.setHyperparameters(self.given)
        return model

    def find_file(self, folder: Path, pattern: str) -> Path:
        """The file that `pattern` names for this model, with the platform's prefix or without."""
        paths = [folder / pattern.format(name) for name in self.names]
        for path in paths:
            if path.exists():
                return path
        raise InputError(f"neither {paths[0]} nor {paths[1]} exists")


def _effective(model: Classifier) -> Hyperparameters:
    values: Hyperparameters = msgspec.to_builtins(model.getHyperparameters(), enc_hook=_as_json)
    return values


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else repr(value)


def _versions(name: str, model: Classifier) -> dict[str, str]:
    package = _package_of(registry.installed().owners[name])
    # The prefix keeps a model apart from a package of the same name.
    return {"platform-plugins": VERSION, **package, registry.PREFIX + name: str(model.getVersion())}


@cache
def _package_of(plugin: EntryPoint) -> dict[str, str]:
    return {plugin.dist.name: plugin.dist.version} if plugin.dist else {}
