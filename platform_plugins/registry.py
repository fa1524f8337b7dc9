"""Finding models: the plugin hook, and the registry that every installed plugin fills."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

import pluggy

from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier
from platform_plugins.wording import closest

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "platform_plugins"
PREFIX = "Plugin"  # before a model's name in `b_main` and in result files

Factory: TypeAlias = Callable[[], Classifier]
Register: TypeAlias = Callable[[str, Factory], None]

hookimpl = pluggy.HookimplMarker(GROUP)
hookspec = pluggy.HookspecMarker(GROUP)


class Hooks:
    @hookspec
    def register_models(self, register: Register) -> None:
        """Call `register(name, factory)` for each model; `factory()` makes an unfitted one.

        A name goes into result files' names, so it holds only letters, digits and hyphens.
        """


@dataclass
class Registry:
    factories: dict[str, Factory] = field(default_factory=dict)
    owners: dict[str, "EntryPoint"] = field(default_factory=dict)  # the plugin behind each model
    problems: list[str] = field(default_factory=list)  # for the caller to show

    def add_plugins(self, entry_points: Iterable["EntryPoint"]) -> None:
        """Load each plugin on its own, so that a broken one costs only its own models."""
        for entry_point in entry_points:
            try:
                manager = pluggy.PluginManager(GROUP)
                manager.add_hookspecs(Hooks)
                manager.register(entry_point.load())
                manager.check_pending()
                if not manager.hook.register_models.get_hookimpls():
                    raise InputError("it has no register_models function marked with @hookimpl")
                manager.hook.register_models(register=partial(self._register, entry_point))
            except (Exception, SystemExit) as error:
                reason = f"{type(error).__name__}: {error}"
                self.problems.append(f"{_named(entry_point)} failed: {reason}")

    def names(self) -> list[str]:
        return sorted(self.factories)

    def resolve(self, name: str) -> str:
        """The registered name for `name`, in any letter case and with or without the prefix."""
        by_folded = {known.casefold(): known for known in self.factories}
        for candidate in (name, name.removeprefix(PREFIX)):
            if candidate in self.factories:
                return candidate
        if found := by_folded.get(name.casefold().removeprefix(PREFIX.casefold())):
            return found
        meant = closest(name, self.factories)
        hint = f" Did you mean {meant}?" if meant else ""
        raise InputError(f"no model is named {name!r}.{hint} Models: {', '.join(self.names())}")

    def create(self, name: str) -> Classifier:
        model = self.factories[self.resolve(name)]()
        if not isinstance(model, Classifier):
            raise InputError(f"the factory of {name} made {model!r}, which is not a Classifier")
        return model

    def _register(self, plugin: "EntryPoint", name: str, factory: Factory) -> None:
        if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9-]*", name)):
            reason = "a name holds only letters, digits and hyphens, and no underscore"
        elif name in self.factories:
            reason = f"{_named(self.owners[name])} already uses that name"
        elif not callable(factory):
            reason = "its factory is not callable"
        else:
            self.factories[name], self.owners[name] = factory, plugin
            return
        self.problems.append(f"{_named(plugin)}: model {name!r} was skipped: {reason}")


def _named(plugin: "EntryPoint") -> str:
    return f"plugin {plugin.name} ({plugin.value})"


@cache
def installed() -> Registry:
    """The models of every installed plugin, loaded on first use."""
    from importlib.metadata import entry_points  # slow to import, and most programs never ask

    # Ours come first, so that no other plugin can take their names.
    plugins = sorted(
        entry_points(group=GROUP), key=lambda p: (not p.value.startswith(f"{GROUP}."), p.value)
    )
    registry = Registry()
    registry.add_plugins(plugins)
    return registry
