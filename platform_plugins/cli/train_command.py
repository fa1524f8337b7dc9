"""`platform-plugins train`: fit a model on all of a data set, and save it."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from platform_plugins import registry
from platform_plugins.cli.options import drop_missing_option, hyperparameters_option, target_option
from platform_plugins.cli.outputs import refuse_overwriting
from platform_plugins.cli.terminal import tell, warn
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Status
from platform_plugins.wording import counted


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
@target_option
@drop_missing_option
@hyperparameters_option
def command(
    data: str,
    output: Path,
    name: str,
    target: str | None,
    drop_missing: bool,
    hyperparameters: dict[str, Any] | None,
) -> None:
    """Train a model on DATA and save it.

    DATA is a CSV or ARFF file, or a data set's name.
    """
    from platform_plugins.storage.model_file import write
    from platform_plugins.storage.saved_model import FORESTS, SavedModel

    refuse_overwriting(output, Path(data))
    name = name.removeprefix(registry.PREFIX)
    if name not in FORESTS:
        raise InputError(f"the models that can be saved are {', '.join(FORESTS)}, not {name!r}")
    model = registry.installed().create(name)
    model.setHyperparameters(hyperparameters or {})
    dataset = Catalogue(Path(), read_settings(Path())).load(data, target, drop_missing)
    for note in dataset.notes:
        tell(f"Note: {note}")

    features, categories = dataset.features, dataset.categories
    model.fit(dataset.X, dataset.y, features, dataset.class_name, dataset.states())
    for note in model.getNotes():
        (tell if model.getStatus() == Status.NORMAL else warn)(note)
    # The scikit-learn face is the one that knows labels and categories by their names.
    saved = SavedModel(
        face="scikit-learn",
        model=name,
        hyperparameters=model.getHyperparameters(),
        forest=model.getModel(),
        features=features,
        named=True,
        categorical=[feature in categories for feature in features],
        categories={i: categories[f] for i, f in enumerate(features) if f in categories},
        target=dataset.class_name,
        classes=np.array(dataset.labels, dtype=object),
    )
    write(output, saved)
    tell(
        f"Saved {name} to {output}: {counted(len(saved.forest.trees), 'tree')} predicting"
        f" {dataset.class_name} from {counted(len(features), 'feature')},"
        f" trained on {counted(len(dataset.y), 'row')}"
    )
