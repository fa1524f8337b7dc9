"""The `platform-plugins` command.

Each subcommand is the `command` of one module here. `--help` imports them all, so they import
anything heavy inside their functions.
"""

import atexit
import gc
from collections import Counter
from importlib import import_module
from typing import Any

import click

from platform_plugins.cli.terminal import explained
from platform_plugins.errors import InputError
from platform_plugins.streams import outlive_readers
from platform_plugins.version import VERSION

_COMMANDS = [
    "run",
    "grid",
    "compare",
    "explain",
    "train",
    "predict",
    "export",
    "list",
    "check",
    "platform-source",
]


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"{__name__}.{cmd_name.replace('-', '_')}_command")
        command: click.Command = module.command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command:
            _refuse_repeats(
                click.Context(command, ctx, name, ignore_unknown_options=True), arguments
            )
        return name, command, arguments

    def main(self, *args: Any, **kwargs: Any) -> Any:
        gc.set_threshold(100_000)  # imports allocate much and free little
        atexit.register(gc.freeze)  # which spares a last scan of them all
        outlive_readers()
        return super().main(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError, MemoryError) as error:
            raise click.ClickException(explained(error)) from error


def _refuse_repeats(ctx: click.Context, arguments: list[str]) -> None:
    """Of an option that takes one value, click would keep the last and say nothing."""
    _, _, given = ctx.command.make_parser(ctx).parse_args(arguments.copy())
    for option, times in Counter(given).items():
        if (
            times > 1
            and isinstance(option, click.Option)
            and not (option.multiple or option.is_flag)
        ):
            raise click.UsageError(f"{option.opts[-1]} can be given only once", ctx)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, "-v", "--version")
def main() -> None:
    """Cross-validate, compare and explain classifiers."""
