"""The public data sets in ../shared/data, and fitting a registered model to rows of one."""

import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.workloads import SHARED_DATA
from platform_plugins import Classifier, registry
from platform_plugins.datasets import Dataset
from platform_plugins.harness.folds import Rows


def data_folder(name: str) -> Path:
    folder = SHARED_DATA / name
    if not folder.is_dir():
        sys.exit(f"This benchmark reads public data sets from {folder}, which does not exist.")
    return folder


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
