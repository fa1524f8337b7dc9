"""`platform-plugins explain`: why boosting works on one data set, as a page."""

from pathlib import Path
from typing import Any

import click

from platform_plugins.cli import options
from platform_plugins.cli.terminal import show, tell, warn
from platform_plugins.datasets import Catalogue, Reading, read_settings
from platform_plugins.errors import InputError


@click.command(cls=options.SpacedCommand)
@click.option("-m", "--model", help="AdaBoost or AdaBoostAuto.  [default: .env's, or AdaBoost]")
@click.option("-d", "--dataset", required=True, help="A data set's name, or a file.")
@options.reading_options
@options.design_options()
@options.hyperparameters_option
@options.hyper_file_option
@click.option(
    "-o", "--output", type=Path, metavar="FILE", default="explanation.html", show_default=True
)
def command(
    model: str | None,
    dataset: str,
    reading: Reading,
    choice: options.DesignChoice,
    hyperparameters: dict[str, Any] | None,
    hyper_file: Path | None,
    output: Path,
) -> None:
    """Show why boosting works on a data set, in one HTML page.

    The model is fitted once, on the first fold of the first seed that run would use. That fold's
    test rows are held out.
    """
    from platform_plugins.explain.explanation import Explanation, boosted
    from platform_plugins.explain.page import render
    from platform_plugins.files import write_atomically
    from platform_plugins.harness.configured import ConfiguredModel
    from platform_plugins.harness.hyperparameters import Tuning, share_out

    if hyperparameters and hyper_file:
        raise click.UsageError("give only one of --hyperparameters and --hyper-file")
    if output.suffix.lower() not in (".html", ".htm"):  # so that a slip cannot replace the data
        raise InputError(f"--output {output} must end in .html")
    settings = read_settings(".")
    [name] = options.chosen_models((model or settings.model or "AdaBoost",), settings)
    configured = ConfiguredModel.with_defaults(name)
    boosted(configured)  # before the data, which may take long to read
    [configured] = share_out(hyperparameters or {}, [configured])

    data = Catalogue(".", settings).read(dataset, reading)
    for note in data.remarks():
        tell(f"Note: {data.name}: {note}")
    if hyper_file:
        [configured] = Tuning.from_hyper_file(hyper_file).apply(data.name, [configured], warn)
    explanation = Explanation.fit(data, choice.design(settings), configured)

    write_atomically(output, render(explanation))
    for finding in explanation.findings():
        show(finding)
    show(f"Saved {output}")
