"""`platform-plugins grid`: the equal of `b_grid`."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from platform_plugins.cli import options
from platform_plugins.cli.repeating import repeating_command
from platform_plugins.cli.terminal import print_table, score_text, show, tell, warn
from platform_plugins.datasets import Catalogue, read_json, read_settings
from platform_plugins.errors import InputError
from platform_plugins.wording import shown_all, suggestion

if TYPE_CHECKING:
    from platform_plugins.harness.grid_files import GridEntry, GridInput

GRID, RESULTS = Path("grid"), Path("results")


@click.command(cls=options.SpacedCommand)
@click.argument("action", type=click.Choice(["search", "dump", "report"]), default="search")
@click.option("-m", "--model", "model_name", help="The model to tune.")
@options.datasets_options
@click.option("--continue", "first", metavar="NAME", help="Skip the data sets before this one.")
@click.option("--only/--no-only", help="With --continue, skip those after it too.")
@options.json_option("--exclude", list[str], '["iris"]', "Data sets to skip")
@options.design_options(short_s="--seeds")
@click.option("--nested", type=click.IntRange(2), default=5, help="Inner folds.  [default: 5]")
@click.option("--folder", type=Path, default=GRID, metavar="FOLDER", show_default=True)
@options.running_options
def command(
    action: str,
    model_name: str | None,
    data: options.DataChoice,
    first: str | None,
    only: bool,
    exclude: list[str] | None,
    choice: options.DesignChoice,
    nested: int,
    folder: Path,
    running: options.RunningChoice,
) -> None:
    """Tune a model by nested cross-validation, from b_grid's input file.

    search, the default, reads grid_MODEL_input.json in the folder and writes
    grid_MODEL_output.json, which `run --hyper-file` takes. dump shows the input, and report
    the output. The nested scores also go where compare finds them: to results, or to
    --folder if that is another than grid.
    """
    from platform_plugins.cli.session import Session, summary
    from platform_plugins.harness.grid_files import GridInput, GridOutput
    from platform_plugins.harness.reports import result_file
    from platform_plugins.harness.search import Search

    settings = read_settings(".")
    catalogue, design = Catalogue(".", settings), choice.design(settings)
    session = Session(running, folder)
    [model] = session.models(options.chosen_models((model_name,) if model_name else (), settings))
    source = GridInput.read(folder, model)
    if action == "dump":
        _show_input(source)
        return
    if action == "report":
        _show_output(str(source.output_path), read_json(source.output_path, GridOutput).results)
        return

    names = _narrowed(data.names(catalogue), first, only, exclude or [])
    source.check(model)
    if unused := source.grids.keys() - {"all", *catalogue.names(), *(Path(n).stem for n in names)}:
        warn(f"{source.path} has grids for unknown data sets: {shown_all(sorted(unused))}")
    for dataset in session.datasets(catalogue, names, data, design):
        try:
            search = Search(model, source.combinations(dataset.name), nested)
        except InputError as error:
            session.fail(dataset.name, str(error))
        else:
            session.experiment.add(dataset, [design], [search])
    if trials := session.run():
        output = GridOutput.of(
            trials, source, nested=nested, machine=settings.platform, drop_missing=data.drop_missing
        )
        if moved := output.save(source.output_path):
            tell(f"The earlier output had other settings, and is now {moved}")
        design = trials[0].design
        scores = result_file(
            trials,
            title=f"Nested search of {model.name}",
            machine=settings.platform,
            command=repeating_command(design, [model.name], reads_folder=True),
            drop_missing=data.drop_missing,
        )
        output.complete(scores)
        path = scores.save(RESULTS if folder == GRID else folder)
        _show_output(f"{model.name}: {summary(design)}, {nested} inner folds", output.results)
        show(f"Saved {source.output_path}\nSaved {path}")
    session.close()


def _narrowed(names: list[str], first: str | None, only: bool, exclude: list[str]) -> list[str]:
    if only and first is None:
        raise click.UsageError("--only needs --continue")
    for name in exclude if first is None else [first, *exclude]:
        if name not in names:
            raise InputError(f"{name!r} is not among the data sets; {suggestion(name, names)}")
    if first is not None:
        names = [first] if only else names[names.index(first) :]
    if not (kept := [name for name in names if name not in exclude]):
        raise InputError("--exclude leaves no data set")
    return kept


def _show_input(source: GridInput) -> None:
    rows = [
        [name, f"{len(source.combinations(name)):,}", "\n".join(map(json.dumps, grid))]
        for name, grid in source.grids.items()
    ]
    print_table(str(source.path), ["Data set", "Combinations", "Grid"], rows, numeric={1})


def _show_output(title: str, results: Mapping[str, GridEntry]) -> None:
    rows = [
        [name, score_text(e.score, e.score_std), e.duration, json.dumps(e.hyperparameters or {})]
        for name, e in results.items()
    ]
    print_table(title, ["Data set", "Outer score", "Time", "Hyperparameters"], rows, numeric={1, 2})
