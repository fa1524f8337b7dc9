"""Keeping a command's output off its inputs."""

from pathlib import Path

from platform_plugins.errors import InputError


def refuse_overwriting(output: Path, *inputs: Path) -> None:
    for source in inputs:
        if output.exists() and source.exists() and output.samefile(source):
            raise InputError(f"the output would overwrite {source}; choose another file")
