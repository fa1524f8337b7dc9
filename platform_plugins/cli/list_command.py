"""`platform-plugins list`: what there is to run."""

import json

import click

from platform_plugins.cli.options import installed_models
from platform_plugins.cli.terminal import print_table, warn
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.errors import InputError


@click.command()
@click.argument("what", type=click.Choice(["models", "datasets"]), required=False)
def command(what: str | None) -> None:
    """Show the models, with their hyperparameters, and the data sets."""
    if what != "datasets":
        _show_models()
    if what != "models":
        _show_datasets()


def _show_models() -> None:
    from platform_plugins.harness.configured import ConfiguredModel
    from platform_plugins.harness.tasks import PLUGIN_FAILURES, describe

    rows = []
    for name in installed_models().names():
        try:
            model = ConfiguredModel.with_defaults(name)
        except PLUGIN_FAILURES as error:
            rows.append([name, "", describe(error)])
        else:
            defaults = (f"{key}={json.dumps(value)}" for key, value in model.effective.items())
            rows.append([name, model.version, " ".join(defaults)])
    print_table("Models", ["Name", "Version", "Hyperparameters and defaults"], rows, numeric=())


def _show_datasets() -> None:
    catalogue, rows = Catalogue(".", read_settings(".")), []
    for name in catalogue.names():
        try:
            dataset = catalogue.load(name)
        except (InputError, OSError) as error:
            warn(str(error))
            rows.append([name, *"????"])
        else:
            features = len(dataset.features)
            sizes = (
                len(dataset.y),
                features,
                features - len(dataset.categories),
                len(dataset.labels),
            )
            rows.append([name, *(f"{size:,}" for size in sizes)])
    headings = ["Name", "Rows", "Features", "Numeric", "Classes"]
    print_table("Data sets", headings, rows, numeric={1, 2, 3, 4})
