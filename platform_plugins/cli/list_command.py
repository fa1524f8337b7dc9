"""`platform-plugins list`: what there is to run, and what has been run."""

import json
from pathlib import Path

import click

from platform_plugins.cli.options import installed_models
from platform_plugins.cli.terminal import print_table, show, warn
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.errors import InputError


@click.command()
@click.argument("what", type=click.Choice(["models", "datasets", "results"]), required=False)
@click.option("--folder", type=Path, metavar="FOLDER", help="For results.  [default: results]")
def command(what: str | None, folder: Path | None) -> None:
    """Show the models and the data sets, or the results in a folder."""
    if folder and what != "results":
        raise click.UsageError("--folder goes with `list results`")
    if what in (None, "models"):
        _show_models()
    if what in (None, "datasets"):
        _show_datasets()
    if what == "results":
        _show_results(folder or Path("results"))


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
            features, samples = dataset.X.shape
            sizes = samples, features, features - len(dataset.categories), len(dataset.labels)
            rows.append([name, *(f"{size:,}" for size in sizes)])
    headings = ["Name", "Rows", "Features", "Numeric", "Classes"]
    print_table("Data sets", headings, rows, numeric={1, 2, 3, 4})


def _show_results(folder: Path) -> None:
    from platform_plugins.comparison.inventory import inventory

    notes: list[str] = []
    table = inventory(folder, notes)
    if table.rows:
        rows = ([cell.text for cell in row] for row in table.rows)
        print_table(table.title, table.header, rows, numeric={2, 9})
    else:
        show(f"{folder} holds no results")
    for note in notes:
        warn(note)
