"""The platform's result file, as `b_main` and `platform-plugins run` both write it."""

import re
import secrets
import string
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec

from platform_plugins.files import write_atomically
from platform_plugins.harness.scores import SCORES

LANGUAGE = "Python"  # `b_main` writes "c++"
FILE_PATTERNS = ("results_*.json", "nested_*.json")
MANY_CLASSES = 256  # beyond, a number for each class costs too much, by class or by row

# Each true label's row of predicted counts, in class-code order.
ConfusionMatrix: TypeAlias = dict[str, list[int]]
# The true class, the predicted class and the count of each cell that is not zero.
ConfusionCells: TypeAlias = list[tuple[int, int, int]]
Position: TypeAlias = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
# Each key's values; an object stands for all their combinations.
Grid: TypeAlias = list[dict[str, list[Any]]]
# Hyperparameters come from inner folds, from scores on the test rows, or from any other file.
TuningKind: TypeAlias = Literal["nested", "test-rows", "file"]


class Splitting(msgspec.Struct, frozen=True, omit_defaults=True):
    """Folds that are not the platform's."""

    kind: Literal["grouped", "ordered"]
    column: str
    grouped_by: str | None = None  # if ordered folds keep groups apart too


class Copies(msgspec.Struct):
    """Test rows whose features a training row has too."""

    share: float  # of all test rows
    score_without: float | None  # of the other test rows


class DatasetResult(msgspec.Struct, kw_only=True):
    """One model on one data set. Lists go by seed, then fold.

    We write no score as None, which stops the platform's programs, but `b_main` does.
    """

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
    # Only in our files.
    data_digest: str | None = None
    undefined_folds: list[Position] = []  # which `scores_test` leaves out
    splitting: Splitting | None = None
    baseline_score: float | None = None  # of guessing the commonest class
    copies: Copies | None = None
    predict_time: float | None = None
    model_bytes: int | None = None
    tuning: TuningKind | None = None
    grid: Grid = []
    chosen_by_fold: list[dict[str, Any]] = []
    # In place of the matrices, if there are very many classes.
    labels: list[str] = []
    confusion_cells: list[ConfusionCells] = []

    def fold_scores(self) -> list[float | None]:
        """The test score of every fold, or None where it is undefined."""
        scores = self.scores_test.copy()
        for position in self.undefined_folds:
            scores.insert(position, None)
        return scores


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
        """A fresh file name of the platform's form, from which `b_best` takes score and model.

        It keeps the highest score of each name, whatever the folds. So a score that must not be
        treated so gets another name.
        """
        score = [self.score_name, *sorted({r.splitting.kind for r in self.results if r.splitting})]
        if SCORES[self.score_name].lower_is_better:
            score.append("lowest-wins")
        # No one setting gave a nested score, so `b_best` must not offer it to `--hyper-best`.
        kind = "nested" if any(result.tuning == "nested" for result in self.results) else "results"
        parts = [kind, "-".join(score), self.model, file_name_part(self.platform)]
        tag = "".join(secrets.choice(string.ascii_letters + string.digits) for _ in range(5))
        return f"{'_'.join(parts)}_{self.date}_{self.time}_{self.stratified:d}_{tag}.json"

    def save(self, folder: Path) -> Path:
        path = folder / self.new_name()
        write_atomically(path, msgspec.json.encode(self) + b"\n")
        return path


def file_name_part(text: str) -> str:
    """A user's text, made unable to name another folder or to overrun a file name."""
    return re.sub(r"[^\w.-]", "-", text).encode()[:64].decode(errors="ignore")
