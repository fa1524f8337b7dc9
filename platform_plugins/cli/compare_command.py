"""`platform-plugins compare`: ranks, tests and reports for a folder of results."""

from importlib import import_module
from pathlib import Path
from typing import Any

import click

from platform_plugins.cli.options import Decorator, SpacedCommand
from platform_plugins.cli.terminal import show
from platform_plugins.errors import InputError

_DIAGRAM_FORMATS = ("svg", "pdf", "png")
# Each output's module in `comparison.formats`, and its file where the flag names none.
_OUTPUTS = {
    "html": ("page", "comparison.html"),
    "markdown": ("markdown", "comparison.md"),
    "tex": ("latex", "comparison.tex"),
    "excel": ("excel", "comparison.xlsx"),
    "json": ("data", "comparison.json"),
    "csv": ("folds", "comparison.csv"),
    "diagram": ("diagram", "critical-difference.svg"),
}


def _output(name: str, what: str) -> Decorator:
    text = f"Write {what}.  [default FILE: {_OUTPUTS[name][1]} in the results folder]"
    return click.option(f"--{name}", is_flag=False, flag_value="", metavar="[FILE]", help=text)


@click.command(cls=SpacedCommand)
@click.option(
    "--folder",
    type=Path,
    metavar="FOLDER",
    default="results",
    show_default=True,
    help="Where the result files are.",
)
@click.option(
    "-m", "--model", multiple=True, metavar="NAME", help="Only this model or entry; repeatable."
)
@click.option(
    "-d", "--dataset", multiple=True, metavar="NAME", help="Only this data set; repeatable."
)
@click.option(
    "-s",
    "--score",
    type=str.lower,
    metavar="NAME",
    help="Rank by this score: stored, or computed from the confusion matrices.",
)
@click.option("-f", "--folds", type=int, help="Only runs with this many folds.")
@click.option("--stratified/--no-stratified", default=None, help="Only runs split this way.")
@click.option(
    "--seeds", type=int, multiple=True, metavar="SEED...", help="Only runs with these seeds."
)
@click.option("--source", type=click.Choice(["run", "b_main"]), help="Only this program's runs.")
@click.option(
    "--split",
    multiple=True,
    metavar="HOW",
    help="Only folds made this way: platform, 'grouped by NAME' or 'ordered by NAME'; repeatable.",
)
@click.option(
    "--control", metavar="NAME", help="The model to test the others against.  [default: the best]"
)
@click.option("--level", default=0.05, show_default=True, help="The significance level.")
@click.option(
    "--rope", default=0.01, show_default=True, help="The largest gap in score that is unimportant."
)
@_output("html", "a self-contained report")
@_output("markdown", "the verdict and tables as Markdown")
@_output("tex", "the tables as LaTeX")
@_output("excel", "a workbook")
@_output("json", "every figure as JSON")
@_output("csv", "a row for each model, data set and fold")
@_output("diagram", "the critical-difference diagram, as .svg, .pdf or .png")
def command(folder: Path, seeds: tuple[int, ...], **flags: Any) -> None:
    """Rank the models in a results folder, and test whether they differ.

    Reads the files of `run`, `grid` and the platform's b_main alike. Only runs with the same score,
    rows, folds, stratification and seeds are ranked together.
    """
    from platform_plugins.comparison.analysis import compare
    from platform_plugins.comparison.formats import terminal
    from platform_plugins.comparison.options import Options
    from platform_plugins.files import write_atomically

    paths = _output_paths(folder, {name: flags.pop(name) for name in _OUTPUTS})
    options = Options(folder, seeds=tuple(sorted(seeds)) or None, **flags)
    comparison = compare(options, paths.values())
    click.echo(terminal.render(comparison), nl=bool(paths))
    for name, path in paths.items():
        writer = import_module(f"platform_plugins.comparison.formats.{_OUTPUTS[name][0]}")
        kind = [_suffix(path)] if name == "diagram" else []
        write_atomically(path, writer.render(comparison, *kind))
        show(f"Saved {path}")


def _output_paths(folder: Path, files: dict[str, str | None]) -> dict[str, Path]:
    from platform_plugins.harness.results import FILE_PATTERNS

    paths = {
        name: Path(file) if file else folder / _OUTPUTS[name][1]
        for name, file in files.items()
        if file is not None
    }
    for name, path in paths.items():
        if any(map(path.match, FILE_PATTERNS)) and (
            path.exists() or path.parent.resolve() == folder.resolve()
        ):
            raise InputError(f"--{name} {path} has the name of a result file; choose another")
        usual = Path(_OUTPUTS[name][1]).suffix
        if name == "diagram":
            if _suffix(path) not in _DIAGRAM_FORMATS:
                raise InputError(f"--diagram {path} must end in .svg, .pdf or .png")
        elif path.exists() and not path.is_dir() and path.suffix.lower() != usual:
            raise InputError(f"--{name} would replace {path}, which is not a {usual} file")
    if len({path.resolve() for path in paths.values()}) < len(paths):
        raise InputError("two outputs have the same file; give each its own")
    return paths


def _suffix(path: Path) -> str:
    return path.suffix.removeprefix(".").lower()
