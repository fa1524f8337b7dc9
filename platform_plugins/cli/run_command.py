"""`platform-plugins run`: the equal of `b_main`."""

from __future__ import annotations

import json
import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from platform_plugins.cli import options
from platform_plugins.cli.terminal import print_table, score_text, show, warn
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.harness.design import Design
from platform_plugins.wording import printable

if TYPE_CHECKING:
    from platform_plugins.harness.experiment import Trial

GRAPHS = Path("graphs")
FOLD_FILES = Path("datasets_experiment")


@click.command(cls=options.SpacedCommand)
@click.option("-m", "--model", "models", multiple=True, help="A model; repeat it for several.")
@options.datasets_options
@options.design_options()
@options.hyperparameters_option
@options.hyper_file_option
@click.option("--hyper-best/--no-hyper-best", help="Use those of b_best's file in the folder.")
@click.option("--title", default="", help="The experiment's title.")
@click.option("--folder", type=Path, default="results", metavar="FOLDER", show_default=True)
@click.option("--save/--no-save", default=True, help="Write result files.  [default: on]")
@click.option(
    "--train-score/--no-train-score", default=True, help="Score the training rows.  [default: on]"
)
@click.option("--graph/--no-graph", help=f"Write each fold's model to {GRAPHS}/ as DOT.")
@click.option(
    "--generate-fold-files/--no-generate-fold-files", help=f"Write each fold to {FOLD_FILES}/."
)
@options.running_options
def command(
    models: tuple[str, ...],
    data: options.DataChoice,
    choice: options.DesignChoice,
    hyperparameters: dict[str, Any] | None,
    hyper_file: Path | None,
    hyper_best: bool,
    title: str,
    folder: Path,
    save: bool,
    train_score: bool,
    graph: bool,
    generate_fold_files: bool,
    running: options.RunningChoice,
) -> None:
    """Cross-validate models, and save the results as b_main does.

    Defaults come from .env. Without one they are accuracy, 5 stratified folds, seed 271 and no
    discretization.
    """
    from platform_plugins.cli.session import Session, summary
    from platform_plugins.harness import reports
    from platform_plugins.harness.evaluation import Evaluation
    from platform_plugins.harness.hyperparameters import Tuning, share_out

    if sum(map(bool, (hyperparameters, hyper_file, hyper_best))) > 1:
        raise click.UsageError("give only one of --hyperparameters, --hyper-file and --hyper-best")
    settings = read_settings(".")
    catalogue, design = Catalogue(".", settings), choice.design(settings)
    names = data.names(catalogue)
    session = Session(running, folder if save else None)
    chosen = share_out(
        hyperparameters or {}, session.models(options.chosen_models(models, settings))
    )
    tunings = [Tuning.from_hyper_file(hyper_file)] if hyper_file else []
    if hyper_best:
        tunings = [Tuning.from_best_results(folder, design.score, model) for model in chosen]

    for dataset in session.datasets(catalogue, names, data, design):
        tuned = chosen
        for tuning in tunings:
            tuned = tuning.apply(dataset.name, tuned, warn)
        session.experiment.add(
            dataset, design, [Evaluation(model, train_score, graph) for model in tuned]
        )
    trials = session.run()
    by_model = [
        own for model in chosen if (own := [t for t in trials if t.job.model.name == model.name])
    ]

    # Files first: a closed pipe must not cost the results.
    paths = []
    for own in by_model:
        results = reports.result_file(
            own,
            title=printable(title),
            machine=settings.platform,
            command=_command_line(design, [model.name for model in chosen]),
            drop_missing=data.drop_missing,
        )
        if save:
            paths.append(results.save(folder))
        reports.save_graphs(results, paths[-1].name if save else results.new_name(), GRAPHS)
    if generate_fold_files:
        for dataset in dict.fromkeys(trial.dataset for trial in trials):
            reports.save_folds(dataset, design, FOLD_FILES)

    if trials:
        _show_results(f"{title}: {summary(design)}" if title else summary(design), trials)
    for own in by_model:
        _show_hyperparameters(own)
    for trial in trials:
        _show_warnings(trial)
    for path in paths:
        show(f"Saved {path}")
    session.close()


def _command_line(design: Design, models: Sequence[str]) -> str:
    """This command with the defaults spelled out, so that it does not depend on `.env`'s."""
    given = click.get_current_context().params
    words = ["platform-plugins", "run"]
    for model in models:
        words += ["-m", model]
    for name in ("dataset", "datasets"):
        for dataset in given[name]:
            words += [f"--{name}", dataset]
    for name in ("datasets_file", "target", "hyperparameters", "hyper_file"):
        if value := given[name]:
            text = json.dumps(value) if isinstance(value, dict) else str(value)
            words += [f"--{name.replace('_', '-')}", text]
    if given["hyper_best"]:
        words += ["--hyper-best", "--folder", str(given["folder"])]
    if given["drop_missing"]:
        words.append("--drop-missing")
    if design.discretize:
        words += ["--discretize", "--discretize-algo", design.discretizer]
    else:
        words.append("--no-discretize")
    words += ["--stratified" if design.stratified else "--no-stratified", "-f", str(design.folds)]
    words += ["--seeds", *map(str, design.seeds), "-s", design.score]
    return printable(shlex.join([*words, "--smooth-strat", design.smoothing.name]))


def _show_results(title: str, trials: Sequence[Trial]) -> None:
    from platform_plugins.harness.reports import dataset_result

    rows = [
        [
            result.dataset,
            *(f"{size:,}" for size in (result.samples, result.features, result.classes)),
            trial.job.model.name,
            score_text(result.score, result.score_std),
            f"{result.time:.4f}",
        ]
        for trial, result in zip(trials, map(dataset_result, trials), strict=True)
    ]
    headings = ["Data set", "Rows", "Features", "Classes", "Model", "Score", "Seconds"]
    print_table(title, headings, rows, numeric={1, 2, 3, 5, 6})


def _show_hyperparameters(trials: Sequence[Trial]) -> None:
    """Of one model: once, unless they differ between the data sets."""
    model = trials[0].job.model
    given = {trial.name: trial.job.model.given for trial in trials}
    if all(values == model.given for values in given.values()):
        given = {model.name: model.given}
    for name, values in given.items():
        if values:
            show(f"{name}: {json.dumps(values)}")


def _show_warnings(trial: Trial) -> None:
    folds = trial.results()
    remarks = Counter(note for fold in folds if fold.warned for note in fold.notes)
    if undefined := sum(fold.test.score is None for fold in folds):
        remarks["the score is undefined on one class, and left out of the mean"] = undefined
    for remark, count in remarks.most_common(3):
        warn(f"{trial.name}, {count} of {len(folds)} folds: {remark}")
