"""The `platform-plugins` command.

Each subcommand is the `command` of one module here. `--help` imports them all, so they import
anything heavy inside their functions.
"""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Any

import click

from platform_plugins.cli.terminal import explained
from platform_plugins.errors import InputError
from platform_plugins.version import VERSION

_COMMANDS = [
    "run",
    "grid",
    "compare",
    "explain",
    "train",
    "predict",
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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click leaves quietly
        except (InputError, OSError, MemoryError) as error:
            raise click.ClickException(explained(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, "-v", "--version")
def main() -> None:
    """Cross-validate, compare and explain classifiers."""
    if isinstance(sys.stdout, TextIOWrapper):  # a terminal's encoding may lack a name's letters
        sys.stdout.reconfigure(errors="backslashreplace")
