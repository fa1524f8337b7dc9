"""The public data sets in ../shared/data, and fitting a registered model to rows of one."""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks.workloads import SHARED_DATA
from platform_plugins import Classifier, registry
from platform_plugins.core.folds import Rows, stratified_k_fold
from platform_plugins.core.shuffle import Shuffler
from platform_plugins.datasets import Catalogue, Dataset, WorkspaceSettings

SEED = 271
_FOLDS = 4
_MOST_TEST_ROWS = 10_000


def data_folder(name: str) -> Path:
    folder = SHARED_DATA / name
    if not folder.is_dir():
        sys.exit(f"This benchmark reads public data sets from {folder}, which does not exist.")
    return folder


def table_paths(set_aside: bool) -> list[Path]:
    """Every third table, from the second, was set aside before self-tuning was designed."""
    paths = sorted(data_folder("tables").glob("*.csv.gz"))
    return [path for number, path in enumerate(paths) if (number % 3 == 1) == set_aside]


def load(path: Path) -> Dataset:
    catalogue = Catalogue(path.parent, WorkspaceSettings())
    if path.suffix == ".gz":  # every column is a feature, even one named like an identifier
        *features, target = pd.read_csv(path, nrows=0).columns
        return catalogue.load(path, target, keep=features)
    return catalogue.load(path, "A.A8" if path.stem == "enron-sparse" else None)  # of 53 classes


def splits(data: Dataset, most_training_rows: int | None) -> list[tuple[Rows, Rows]]:
    """Four stratified folds of a small table. Of a larger one, just the first, cut to size.

    Without a limit, they are the five folds that `run --stratified` makes.
    """
    if most_training_rows is None:
        folds = stratified_k_fold(data.platform_y(), 5, SEED)
        return [(folds.train(fold), folds.test(fold)) for fold in range(5)]
    folds, pairs = stratified_k_fold(data.y, _FOLDS, SEED), []
    for fold in range(_FOLDS if len(data.y) <= 4000 else 1):
        train = folds.train(fold)
        train = train[Shuffler(SEED).permutation(len(train))]
        test = np.append(folds.test(fold), train[most_training_rows:])
        test = test[Shuffler(SEED).permutation(len(test))]
        pairs.append((train[:most_training_rows], test[:_MOST_TEST_ROWS]))
    return pairs


def timed_fit(name: str, data: Dataset, rows: Rows) -> tuple[Classifier, float]:
    """The model with its default settings, and the CPU seconds of its fit on one thread."""
    model = registry.installed().create(name)
    if "n_jobs" in model.getValidHyperparameters():
        model.setHyperparameters({"n_jobs": 1})
    arguments = data.X[:, rows], data.y[rows], data.features, data.class_name, data.states()
    with threadpool_limits(1):
        start = time.process_time()
        model.fit(*arguments)
        return model, time.process_time() - start
