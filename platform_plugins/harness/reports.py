"""The files that `run` writes: results, graphs and folds, all in the platform's forms."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import msgspec
import numpy as np

from platform_plugins.datasets import Dataset
from platform_plugins.files import write_atomically
from platform_plugins.harness.design import Design
from platform_plugins.harness.evaluation import FoldResult, Scored
from platform_plugins.harness.experiment import Trial
from platform_plugins.harness.results import (
    LANGUAGE,
    MANY_CLASSES,
    ConfusionCells,
    ConfusionMatrix,
    Copies,
    DatasetResult,
    ResultFile,
    Splitting,
    file_name_part,
)


def result_file(
    trials: Sequence[Trial], *, title: str, machine: str, command: str, drop_missing: bool
) -> ResultFile:
    """The file for one model's successful trials."""
    model, design, now = trials[0].job.model, trials[0].design, datetime.now()
    results = list(map(dataset_result, trials))
    subject = results[0].dataset if len(results) == 1 else f"{len(results)} datasets"
    return ResultFile(
        schema_version="1.0",
        date=f"{now:%Y-%m-%d}",
        time=f"{now:%H:%M:%S}",
        title=title or f"Test {subject} {model.name} {design.folds} folds",
        language=LANGUAGE,
        language_version=platform.python_version(),
        model=model.platform_name,
        version=model.version,
        platform=machine,
        score_name=design.score,
        folds=design.folds,
        stratified=design.stratified,
        seeds=list(design.seeds),
        discretized=design.discretize,
        discretization_algorithm=design.discretizer,
        smooth_strategy=design.smoothing.name,
        duration=sum(sum(result.times_train) + sum(result.times_test) for result in results),
        command=command,
        versions={**model.versions, "numpy": np.__version__},
        drop_missing=drop_missing,
        results=results,
    )


def dataset_result(trial: Trial) -> DatasetResult:
    dataset, folds = trial.dataset, trial.results()
    tested, trained = [fold.test for fold in folds], [fold.train for fold in folds if fold.train]
    scores_test = [part.score for part in tested]
    scores_train = [fold.train.score if fold.train else 0.0 for fold in folds]
    times_train = [fold.train_time for fold in folds]
    times_test = [fold.test_time for fold in folds]
    score, score_std = mean_and_deviation(scores_test)
    score_train, score_train_std = mean_and_deviation(scores_train)
    nodes, edges, states = np.mean([fold.counts for fold in folds], 0).astype(np.float32).tolist()
    sizes = [fold.model_bytes for fold in folds if fold.model_bytes is not None]
    return DatasetResult(
        dataset=dataset.name,
        samples=len(dataset.y),
        features=len(dataset.features),
        classes=len(dataset.labels),
        hyperparameters=trial.job.model.effective,
        scores_train=_defined(scores_train),
        scores_test=_defined(scores_test),
        times_train=times_train,
        times_test=times_test,
        score=score,
        score_std=score_std,
        score_train=score_train or 0.0,
        score_train_std=score_train_std or 0.0,
        train_time=fmean(times_train),
        train_time_std=stdev(times_train),
        test_time=fmean(times_test),
        test_time_std=stdev(times_test),
        time=fmean(times_train) + fmean(times_test),
        time_std=stdev(times_train) + stdev(times_test),
        nodes=nodes,
        leaves=edges,
        depth=states,
        notes=[
            f"Seed: {seed} Fold: {number}: {note}"
            for (seed, number), fold in zip(trial.design.splits(), folds, strict=True)
            for note in fold.notes
        ],
        graph=[fold.graph for fold in folds if fold.graph is not None],
        data_digest=trial.data_digest,
        undefined_folds=[position for position, score in enumerate(scores_test) if score is None],
        splitting=splitting_of(dataset),
        baseline_score=mean_and_deviation([fold.baseline for fold in folds])[0],
        copies=_copies(folds),
        predict_time=fmean(fold.predict_time for fold in folds),
        model_bytes=round(fmean(sizes)) if sizes else None,
        tuning=trial.job.model.tuning,
        **_confusion(dataset, tested, trained),
    )


def mean_and_deviation(scores: Sequence[float | None]) -> tuple[float | None, float | None]:
    """Of the folds whose score is defined."""
    if not (defined := _defined(scores)):
        return None, None
    return fmean(defined), stdev(defined) if len(defined) > 1 else 0.0


def _defined(scores: Sequence[float | None]) -> list[Any]:
    return [score for score in scores if score is not None]


def splitting_of(dataset: Dataset) -> Splitting | None:
    if dataset.order_column is not None:
        return Splitting("ordered", dataset.order_column, dataset.group_column)
    return None if dataset.group_column is None else Splitting("grouped", dataset.group_column)


def _copies(folds: Sequence[FoldResult]) -> Copies | None:
    """Each fold's score counts by its rows without a copy, of which some have very few."""
    copied = np.array([fold.copied_rows for fold in folds])
    if not copied.any():
        return None
    tested = np.array([sum(count for *_, count in fold.test.confusion) for fold in folds])
    scores = np.array([fold.score_without_copies for fold in folds], float)  # None becomes NaN
    defined = ~np.isnan(scores)
    score = fmean(scores[defined], (tested - copied)[defined]) if defined.any() else None
    return Copies(float(copied.sum() / tested.sum()), score)


def _confusion(dataset: Dataset, tested: list[Scored], trained: list[Scored]) -> dict[str, Any]:
    """The keys that hold the folds' confusion matrices, with classes in the platform's order."""
    order = dataset.platform_order()
    labels, place = [dataset.labels[code] for code in order], np.argsort(order).tolist()

    def cells(part: Scored) -> ConfusionCells:
        return [(place[true], place[predicted], count) for true, predicted, count in part.confusion]

    def matrix(part: Scored) -> ConfusionMatrix:
        rows = {label: [0] * len(labels) for label in labels}
        for true, predicted, count in cells(part):
            rows[labels[true]][predicted] = count
        return rows

    if len(labels) > MANY_CLASSES:
        return {"labels": labels, "confusion_cells": list(map(cells, tested))}
    return {
        "confusion_matrices": list(map(matrix, tested)),
        # An empty list would stop the platform's report.
        "confusion_matrices_train": list(map(matrix, trained)) or msgspec.UNSET,
    }


def save_graphs(results: ResultFile, file_name: str, folder: Path) -> None:
    for result in results.results:
        for number, graph in enumerate(result.graph, 1):
            name = f"{file_name}_graph_{file_name_part(result.dataset)}_{number}.dot"
            write_atomically(folder / name, graph)


def save_folds(dataset: Dataset, design: Design, folder: Path) -> None:
    """Each fold's rows and values, in the platform's codes."""
    coding = "disc" if design.discretize else "ndisc"
    splitting = "strat" if design.stratified else "nstrat"
    coded = replace(
        dataset, X=np.array(dataset.platform_rows()), y=dataset.platform_y(), schema=None
    )
    for seed, number in design.splits():
        fold = design.fold(coded, seed, number)
        content = {"seed": seed, "nfold": number}
        for side, part in [("train", fold.train), ("test", fold.test)]:
            content |= {
                f"X_{side}": part.X.tolist(),
                f"y_{side}": part.y.tolist(),
            }
            content[side] = part.rows.tolist()
        name = f"{file_name_part(dataset.name)}_{coding}_{splitting}_{seed}_{number}.json"
        write_atomically(folder / name, msgspec.json.encode(content))
