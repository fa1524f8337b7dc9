"""`platform-plugins run`: the equal of `b_main`."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from platform_plugins.arrays import grouped
from platform_plugins.cli import options
from platform_plugins.cli.repeating import repeating_command
from platform_plugins.cli.terminal import print_table, score_text, show, warn
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.harness.scores import SCORES
from platform_plugins.wording import printable

if TYPE_CHECKING:
    from platform_plugins.harness.experiment import Trial
    from platform_plugins.harness.results import DatasetResult

GRAPHS = Path("graphs")
FOLD_FILES = Path("datasets_experiment")
_FLATTERY = 0.01  # the least gain from copies that is shown


@click.command(cls=options.SpacedCommand)
@click.option("-m", "--model", "models", multiple=True, help="A model; repeat it for several.")
@options.datasets_options
@options.design_options(sweep=True)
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
    catalogue, designs = Catalogue(".", settings), choice.designs(settings)
    if generate_fold_files and len(designs) > 1:
        raise click.UsageError("fold files are not named by discretizer, so give only one")
    names = data.names(catalogue)
    session = Session(running, folder if save else None)
    chosen = share_out(
        hyperparameters or {}, session.models(options.chosen_models(models, settings))
    )
    tunings = [Tuning.from_hyper_file(hyper_file)] if hyper_file else []
    if hyper_best:
        tunings = [Tuning.from_best_results(folder, designs[0].score, model) for model in chosen]

    for dataset in session.datasets(catalogue, names, data, designs[0]):
        tuned = chosen
        for tuning in tunings:
            tuned = tuning.apply(dataset.name, tuned, warn)
        jobs = [Evaluation(model, train_score, graph) for model in tuned]
        session.experiment.add(dataset, designs, jobs)
    trials = session.run()

    results: dict[Trial, DatasetResult] = {}
    paths, model_names = [], [model.name for model in chosen]
    for own in grouped(trials, lambda trial: (trial.job.model.name, trial.design.discretizer)):
        file = reports.result_file(
            own,
            title=printable(title),
            machine=settings.platform,
            command=repeating_command(own[0].design, model_names, reads_folder=hyper_best),
            drop_missing=data.drop_missing,
        )
        results.update(zip(own, file.results, strict=True))
        if save:
            paths.append(file.save(folder))
        reports.save_graphs(file, paths[-1].name if save else file.new_name(), GRAPHS)
    if generate_fold_files:
        for dataset, design in {trial.dataset: trial.design for trial in trials}.items():
            reports.save_folds(dataset, design, FOLD_FILES)

    if trials:
        settled = summary(*(design.suited_to(trials[0].dataset) for design in designs))
        _show_results(f"{title}: {settled}" if title else settled, {t: results[t] for t in trials})
    for own in grouped(trials, lambda trial: trial.job.model.name):
        _show_hyperparameters(own)
    for trial in trials:
        _show_warnings(trial, results[trial])
    for path in paths:
        show(f"Saved {path}")
    session.close()


def _show_results(title: str, results: Mapping[Trial, DatasetResult]) -> None:
    rows = [
        {
            "Data set": result.dataset,
            "Rows": f"{result.samples:,}",
            "Features": f"{result.features:,}",
            "Classes": f"{result.classes:,}",
            "Model": trial.job.model.name,
            "Discretizer": trial.design.discretizer if trial.is_swept else "",
            "Score": score_text(result.score, result.score_std),
            "Without copies": _unflattered(trial, result),
            "Guessing": score_text(result.baseline_score, None),
            "Seconds": f"{result.time:.4f}",
        }
        for trial, result in results.items()
    ]
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    texts = ("Data set", "Model", "Discretizer")
    numeric = [position for position, heading in enumerate(headings) if heading not in texts]
    print_table(title, headings, ([row[heading] for heading in headings] for row in rows), numeric)


def _unflattered(trial: Trial, result: DatasetResult) -> str:
    """The score of the test rows that have no copy in training, if the others raise it."""
    if not result.copies or result.score is None:
        return ""
    if (without := result.copies.score_without) is None:
        return "no rows"
    gain = SCORES[trial.design.score].sign * (result.score - without)
    return score_text(without, None) if gain >= _FLATTERY else ""


def _show_hyperparameters(trials: Sequence[Trial]) -> None:
    """Of one model: once, unless they differ between the data sets."""
    model = trials[0].job.model
    given = {trial.name: trial.job.model.given for trial in trials}
    if all(values == model.given for values in given.values()):
        given = {model.name: model.given}
    for name, values in given.items():
        if values:
            show(f"{name}: {json.dumps(values)}")
    if model.tuning == "test-rows":
        warn(
            f"the hyperparameters of {model.name} were chosen on the rows that test them, which"
            " flatters its scores; quote those of grid"
        )


def _show_warnings(trial: Trial, result: DatasetResult) -> None:
    if result.copies and _unflattered(trial, result):
        warn(
            f"{trial.name}: {result.copies.share:.1%} of the test rows have a copy among the"
            ' training rows; "Without copies" scores the others'
        )
    folds = trial.results()
    remarks = Counter(note for fold in folds if fold.warned for note in fold.notes)
    if undefined := sum(fold.test.score is None for fold in folds):
        remarks["the score is undefined on one class, and left out of the mean"] = undefined
    for remark, count in remarks.most_common(3):
        warn(f"{trial.name}, {count} of {len(folds)} folds: {remark}")
