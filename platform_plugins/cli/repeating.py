"""The command line that a result file records."""

import json
import shlex
from collections.abc import Sequence
from typing import Any

import click

from platform_plugins.harness.design import Design
from platform_plugins.wording import printable

# These change no test score.
_INCIDENTAL = {"title", "save", "train_score", "graph", "generate_fold_files"}
_INCIDENTAL |= {"jobs", "scheduler", "quiet"}


def repeating_command(design: Design, models: Sequence[str], reads_folder: bool) -> str:
    """The current command with its defaults spelled out, so that it does not depend on `.env`'s."""
    context = click.get_current_context()
    values: dict[str, Any] = context.params | {
        "models": models,
        "model_name": models[0],
        "discretize": design.discretize,
        "discretize_algo": design.discretizer if design.discretize else None,
        "stratified": design.stratified,
        "n_folds": design.folds,
        "seeds": design.seeds,
        "score": design.score,
        "smooth_strat": design.smoothing.name,
        "folder": context.params["folder"] if reads_folder else None,
    }
    words = ["platform-plugins", str(context.info_name)]
    for option in context.command.params:
        if isinstance(option, click.Option) and option.name not in _INCIDENTAL:
            words += _spelled(option, values[str(option.name)])
    return printable(shlex.join(words))


def _spelled(option: click.Option, value: Any) -> list[str]:
    if value is None:
        return []
    if option.is_flag:
        is_from_env = option.name in ("discretize", "stratified")
        return option.opts if value else option.secondary_opts * is_from_env
    if option.metavar == "JSON":
        value = json.dumps(value)
    several = value if isinstance(value, list | tuple) and option.multiple else [value]
    return [word for one in several for word in (option.opts[0], str(one))]
