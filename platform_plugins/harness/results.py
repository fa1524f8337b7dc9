"""The platform's result file, as `b_main` and `platform-plugins run` both write it."""

import re
import secrets
import string
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from platform_plugins.files import write_atomically

LANGUAGE = "Python"  # `b_main` writes "c++"
FILE_PATTERN = "results_*.json"

# Each true label's row of predicted counts, in class-code order.
ConfusionMatrix: TypeAlias = dict[str, list[int]]


class DatasetResult(msgspec.Struct, kw_only=True):
    """One model on one data set. Lists go by seed, then fold; None is an undefined score."""

    dataset: str
    samples: int
    features: int
    classes: int
    hyperparameters: dict[str, Any]
    scores_train: list[float | None]
    scores_test: list[float | None]
    times_train: list[float]
    times_test: list[float]
    score: float | None
    score_std: float | None
    score_train: float | None
    score_train_std: float | None
    train_time: float
    train_time_std: float
    test_time: float
    test_time_std: float
    time: float
    time_std: float
    # The platform's names for the mean node, edge and state counts.
    nodes: float
    leaves: float
    depth: float
    notes: list[str] = []
    graph: list[str] = []
    confusion_matrices: list[ConfusionMatrix] = []
    confusion_matrices_train: list[ConfusionMatrix] | msgspec.UnsetType = msgspec.UNSET
    data_digest: str | None = None  # only in our files


class ResultFile(msgspec.Struct, kw_only=True):
    """One model's run. The fields with a default are not required by the platform."""

    schema_version: str
    date: str
    time: str
    title: str
    language: str
    language_version: str
    model: str
    version: str
    platform: str
    score_name: str
    folds: int
    stratified: bool
    seeds: list[int] = []
    discretized: bool
    discretization_algorithm: str = ""
    smooth_strategy: str = ""
    duration: float
    # Only in our files.
    command: str | None = None
    versions: dict[str, str] = {}
    drop_missing: bool | None = None

    results: list[DatasetResult]

    def new_name(self) -> str:
        """A fresh file name of the platform's form, from which `b_best` takes score and model."""
        tag = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(5))
        parts = [self.score_name, self.model, file_name_part(self.platform), self.date, self.time]
        return f"results_{'_'.join(parts)}_{self.stratified:d}_{tag}.json"

    def save(self, folder: Path) -> Path:
        path = folder / self.new_name()
        write_atomically(path, msgspec.json.encode(self) + b"\n")
        return path


def file_name_part(text: str) -> str:
    """A user's text, made unable to name another folder or to overrun a file name."""
    return re.sub(r"[^\w.-]", "-", text).encode()[:64].decode(errors="ignore")
