"""`platform-plugins train`: fit a model on all of a data set, and save it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from platform_plugins import registry
from platform_plugins.arrays import Labels, Numbers
from platform_plugins.cli.options import hyperparameters_option, reading_options, smoothing_option
from platform_plugins.cli.terminal import tell, warn
from platform_plugins.core.fitted import pose
from platform_plugins.core.training import Encoded
from platform_plugins.datasets import Catalogue, Dataset, Reading, read_settings
from platform_plugins.errors import InputError
from platform_plugins.files import refuse_overwriting
from platform_plugins.interfaces import Smoothing, Status
from platform_plugins.models.plugin import MODELS
from platform_plugins.schema.columns import Coded, Column
from platform_plugins.schema.schema import Schema
from platform_plugins.wording import counted, listed

_PATIENCE = 2  # seconds


@click.command()
@click.argument("data")
@click.option(
    "-o", "--output", type=Path, required=True, metavar="MODEL", help="The file to write."
)
@click.option(
    "-m",
    "--model",
    "name",
    default="AdaBoostAuto",
    show_default=True,
    help="AdaBoostAuto, AdaBoost or DecisionTree.",
)
@reading_options
@hyperparameters_option
@smoothing_option("For a lone tree's probabilities.  [default: NONE]")
def command(
    data: str,
    output: Path,
    name: str,
    reading: Reading,
    hyperparameters: dict[str, Any] | None,
    smooth_strat: str | None,
) -> None:
    """Train a model on DATA and save it.

    DATA is a file, - for standard input, or a data set's name.
    """
    from platform_plugins.storage.model_file import save

    refuse_overwriting(output, Path(data))
    model = registry.installed().create(name)
    if not isinstance(model, MODELS):
        known = listed(kind.model_name for kind in MODELS)
        raise InputError(f"the models that can be saved are {known}, not {name!r}")
    model.setHyperparameters(hyperparameters or {})
    if getattr(model, "base_model", None):
        raise InputError("a model file holds only trees, so a base_model cannot be saved")
    dataset = Catalogue(Path(), read_settings(Path())).read(data, reading)
    for note in dataset.remarks():
        tell(f"Note: {note}")

    schema, X, y = _coded(dataset)
    settings = model._settings()
    problem = pose(schema, settings, X, y)
    problem.groups, problem.times, problem.report = dataset.groups, dataset.order, _reporter()
    model._learn(schema, Encoded(problem, settings), settings, Smoothing[smooth_strat or "NONE"])
    for note in model.getNotes():
        (tell if model.getStatus() == Status.NORMAL else warn)(note)
    # The scikit-learn face is the one that knows labels and categories by their names.
    save(output, model, "scikit-learn", model.arguments_for(settings))
    tell(
        f"Saved {model.model_name} to {output}: {counted(len(model.getModel().trees), 'tree')}"
        f" predicting {schema.target} from {counted(len(X), 'feature')},"
        f" trained on {counted(len(y), 'row')}"
    )


def _reporter() -> Callable[[int, float], None]:
    """Tells how self-tuning is doing, once it has taken long enough for a user to wonder."""
    started = time.monotonic()

    def report(rounds: int, loss: float) -> None:
        if (seconds := time.monotonic() - started) > _PATIENCE:
            tell(f"[{seconds:.0f} s] Round {rounds}; the least log loss so far is {loss:.4f}")

    return report


def _coded(dataset: Dataset) -> tuple[Schema, Numbers, Labels]:
    """A workspace's data set is coded anew, since an estimator's classes must be in order."""
    if dataset.schema:
        return dataset.schema, dataset.X, dataset.y
    columns: dict[str, Column] = dict(zip(dataset.features, dataset.X, strict=True))
    for name, values in dataset.categories.items():
        codes = np.nan_to_num(dataset.X[dataset.features.index(name)], nan=-1).astype(np.intp)
        columns[name] = Coded(codes, values, declared=True)
    labels = Coded(dataset.y, dataset.labels)
    return _coded(Dataset.learned(dataset.name, columns, dataset.class_name, labels))
