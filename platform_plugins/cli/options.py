"""Options that several commands share. Each group reaches a command as one small object."""

import dataclasses
import functools
import secrets
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import click
import msgspec

from platform_plugins import registry
from platform_plugins.cli.terminal import warn
from platform_plugins.datasets import Catalogue, Reading, WorkspaceSettings, read_text
from platform_plugins.errors import InputError
from platform_plugins.harness.design import UNSEEDED, Design
from platform_plugins.harness.discretizers import DISCRETIZERS
from platform_plugins.harness.scores import SCORES
from platform_plugins.interfaces import Smoothing
from platform_plugins.wording import alphabetical

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


class SpacedCommand(click.Command):
    """A command that takes lists as the platform does: `--seeds 271 17`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        lists = {name for p in self.params if _is_list(p) for name in p.opts}
        spelled_out: list[str] = []
        for argument in args:
            is_value = not argument.startswith("-") or argument[1:].isdecimal() or argument == "-"
            if is_value and len(spelled_out) >= 2 and spelled_out[-2] in lists:
                spelled_out.append(spelled_out[-2])
            spelled_out.append(argument)
        return super().parse_args(ctx, spelled_out)


def _is_list(parameter: click.Parameter) -> bool:
    return parameter.multiple and parameter.name in ("seeds", "datasets", "discretize_algo")


def json_option(name: str, kind: Any, example: str, help: str) -> Decorator:
    """An option whose value is JSON of the type `kind`; None if it is not given."""

    def parse(ctx: click.Context, param: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else msgspec.json.decode(text, type=kind)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise click.BadParameter(f"{error}; write it like '{example}'") from None

    return click.option(name, metavar="JSON", callback=parse, help=f"{help}, such as '{example}'.")


def _group(parameter: str, kind: type, *options: Decorator) -> Decorator:
    """Add the options, and pass their values as one `kind`, whose fields have their names."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def gathered(**values: Any) -> Any:
            names = [field.name for field in dataclasses.fields(kind)]
            chosen = kind(**{name: values.pop(name) for name in names})
            return command(**values, **{parameter: chosen})

        decorated: Callable[..., Any] = gathered
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


@dataclass(frozen=True, kw_only=True)
class DataChoice(Reading):
    dataset: tuple[str, ...]
    datasets: tuple[str, ...]
    datasets_file: Path | None

    def names(self, catalogue: Catalogue) -> list[str]:
        """The chosen names and paths, in the order in which the platform runs them."""
        if sum(map(bool, (self.dataset, self.datasets, self.datasets_file))) > 1:
            raise click.UsageError("give only one of --dataset, --datasets and --datasets-file")
        given = self.dataset or self.datasets
        if self.datasets_file:
            lines = map(str.strip, read_text(self.datasets_file).splitlines())
            names = [line for line in lines if line and not line.startswith("#")]
        elif given in ((), ("all",)):
            names = catalogue.names()
        else:
            names = sorted(given, key=alphabetical)
        if not names:
            raise InputError(f"{self.datasets_file} names no data set")
        return list(dict.fromkeys(names))


def _column_option(name: str, help: str, multiple: bool = False) -> Decorator:
    return click.option(name, metavar="COLUMN", multiple=multiple, help=help)


_READING_OPTIONS = (
    _column_option("--target", "The class.  [default: the file's choice, class, or the last]"),
    _column_option("--drop", "Leave a column out; repeatable.", multiple=True),
    _column_option("--keep", "Keep a column that seems to leak; repeatable.", multiple=True),
    _column_option("--categorical", "Take a column as categories; repeatable.", multiple=True),
    _column_option("--group", "Keep rows that share this column's value in one fold."),
    _column_option("--order-by", "Test only on rows that come later in this column."),
    click.option(
        "--drop-missing/--no-drop-missing",
        help="Leave out rows with missing values, as the platform does.",
    ),
)
reading_options = _group("reading", Reading, *_READING_OPTIONS)

datasets_options = _group(
    "data",
    DataChoice,
    click.option(
        "-d",
        "--dataset",
        multiple=True,
        help="A data set, a file, - or all; repeatable.  [default: all]",
    ),
    click.option("--datasets", multiple=True, metavar="NAME...", help="Several names or files."),
    click.option(
        "--datasets-file", type=Path, metavar="FILE", help="A file with one data set on each line."
    ),
    *_READING_OPTIONS,
)


@dataclass(frozen=True)
class DesignChoice:
    """None, or no seeds, leaves the choice to `.env`."""

    discretize: bool | None
    discretize_algo: str | tuple[str, ...] | None
    stratified: bool | None
    n_folds: int | None
    seeds: tuple[int, ...]
    score: str | None
    smooth_strat: str | None

    def designs(self, settings: WorkspaceSettings) -> list[Design]:
        """One for each discretizer, of a command that takes several. They share their folds."""
        algorithms = list(dict.fromkeys(self.discretize_algo or [settings.discretize_algo]))
        if len(algorithms) > 1 and self.discretize is False:
            raise click.UsageError("several discretizers cannot go with --no-discretize")
        discretize = len(algorithms) > 1 or self.discretize
        design = dataclasses.replace(self, discretize=discretize).design(settings)
        return [dataclasses.replace(design, discretizer=name) for name in algorithms]

    def design(self, settings: WorkspaceSettings) -> Design:
        given = {key: value for key, value in vars(self).items() if value not in (None, ())}
        chosen = dataclasses.replace(settings, **given)
        if self.discretize_algo and self.discretize is None and not chosen.discretize:
            warn("--discretize-algo has no effect without --discretize")
        # A drawn seed is recorded like any other, so that the run can be repeated.
        seeds = tuple(secrets.randbits(31) if s == UNSEEDED else s for s in chosen.seeds)
        if len(set(seeds)) < len(seeds):
            raise InputError(f"the seed {Counter(seeds).most_common(1)[0][0]} is given twice")
        return Design(
            folds=chosen.n_folds,
            stratified=chosen.stratified,
            seeds=seeds,
            discretize=chosen.discretize,
            discretizer=chosen.discretize_algo,
            smoothing=Smoothing[chosen.smooth_strat],
            score=chosen.score,
        )


def smoothing_option(help: str) -> Decorator:
    choices = click.Choice([s.name for s in Smoothing], case_sensitive=False)
    return click.option("--smooth-strat", type=choices, help=help)


def design_options(short_s: str = "--score", sweep: bool = False) -> Decorator:
    """`-s` stands for `--score` in `b_main`, but for `--seeds` in `b_grid`."""

    def names(option: str) -> list[str]:
        return ["-s", option] if option == short_s else [option]

    return _group(
        "choice",
        DesignChoice,
        click.option(
            "--discretize/--no-discretize", default=None, help="Discretize numeric features."
        ),
        click.option(
            "--discretize-algo",
            type=click.Choice(list(DISCRETIZERS), case_sensitive=False),
            multiple=sweep,
            metavar="NAME..." if sweep else "NAME",
            help="mdlp, mdlp3 to mdlp5, pkisqrt, pkilog, bin3u to bin10u, or bin3q to bin10q.",
        ),
        click.option(
            "--stratified/--no-stratified", default=None, help="Keep class shares in each fold."
        ),
        click.option("-f", "--folds", "n_folds", type=click.IntRange(2), help="Number of folds."),
        click.option(
            *names("--seeds"),
            multiple=True,
            type=click.IntRange(-(2**31), 2**31 - 1),
            metavar="SEED...",
            help="One cross-validation for each; -1 draws a seed.",
        ),
        click.option(
            *names("--score"),
            type=click.Choice(list(SCORES), case_sensitive=False),
            metavar="NAME",
            help=f"{', '.join(SCORES)}.",
        ),
        smoothing_option("The smoothing passed to fit."),
    )


hyperparameters_option = json_option(
    "--hyperparameters", dict[str, Any], '{"n_estimators": 100}', "The models' hyperparameters"
)
hyper_file_option = click.option(
    "--hyper-file", type=Path, metavar="FILE", help="Hyperparameters by data set."
)


@dataclass(frozen=True)
class RunningChoice:
    jobs: int | None
    scheduler: str | None
    quiet: bool


running_options = _group(
    "running",
    RunningChoice,
    click.option(
        "-j", "--jobs", type=click.IntRange(1, 4096), help="Cores to use.  [default: all]"
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run the folds on this Dask cluster."),
    click.option("--quiet/--no-quiet", help="Show no progress."),
)


def installed_models() -> registry.Registry:
    """The registry, once its broken plugins have been reported."""
    for problem in registry.installed().problems:
        warn(problem)
    return registry.installed()


def chosen_models(given: tuple[str, ...], settings: WorkspaceSettings) -> list[str]:
    """The registered names of the models given with `-m`, or of the one in `.env`."""
    installed = installed_models()
    if not given and not settings.model:
        raise click.UsageError(f"choose a model with -m: {', '.join(installed.names())}")
    return list(dict.fromkeys(map(installed.resolve, given or [settings.model])))
