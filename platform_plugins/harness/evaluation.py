"""Fitting and scoring one model on one fold."""

import math
import pickle
from contextlib import suppress
from dataclasses import dataclass
from time import perf_counter

import msgspec
import numpy as np

from platform_plugins.arrays import Floats, as_probabilities
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design, Fold, Part
from platform_plugins.harness.results import MANY_CLASSES, ConfusionCells
from platform_plugins.harness.scores import SCORES, Decisions, Predictions, blocks_of
from platform_plugins.interfaces import Classifier, Status


class Scored(msgspec.Struct):
    score: float | None  # None where it is undefined, such as the AUC of one class
    confusion: ConfusionCells


class FoldResult(msgspec.Struct):
    train: Scored | None
    test: Scored
    train_time: float
    test_time: float
    counts: tuple[float, float, float]  # nodes, edges, states
    notes: list[str]
    warned: bool
    graph: str | None
    predict_time: float
    model_bytes: int | None
    baseline: float | None
    copied_rows: int  # of the test rows
    score_without_copies: float | None
    inner_scores: list[float] = []  # in a grid search, of each combination


@dataclass(frozen=True)
class Evaluation:
    """The job of `run`."""

    model: ConfiguredModel
    score_training: bool = True
    draw: bool = False

    def run(self, fold: Fold, design: Design, seed: int) -> FoldResult:
        model = self.model.create()  # which imports the model's library, outside the times
        started = perf_counter()
        fold.fit(model)
        fitted = perf_counter()
        predictions = predict(model, fold.test, design)
        predicted = perf_counter()
        test = _scored(predictions, design)
        tested = perf_counter()
        copied_rows, score_without_copies = int(fold.is_copied.sum()), test.score
        if copied_rows:
            others = fold.test.take(np.flatnonzero(~fold.is_copied))
            score_without_copies = _score(predict(model, others, design), design)
        trained = predict(model, fold.train, design) if self.score_training else None
        counts = model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()
        return FoldResult(
            train=_scored(trained, design) if trained else None,
            test=test,
            train_time=fitted - started,
            test_time=tested - fitted,
            counts=(float(counts[0]), float(counts[1]), float(counts[2])),
            notes=list(map(str, model.getNotes())),
            warned=model.getStatus() != Status.NORMAL,
            graph="".join(f"{line}\n" for line in model.graph()) if self.draw else None,
            predict_time=predicted - fitted,
            model_bytes=_pickled_size(model),
            baseline=_score(_guesses(fold, design), design),
            copied_rows=copied_rows,
            score_without_copies=score_without_copies,
        )


def predict(model: Classifier, part: Part, design: Design) -> Decisions:
    classes = model.getClassNumStates()

    def answer(rows: slice) -> Floats:
        return as_probabilities(model.predict_proba(part.X[:, rows]), len(part.y[rows]), classes)

    if classes <= MANY_CLASSES or not SCORES[design.score].of_counts:
        return Predictions(part.y, classes, answer)
    # `predict` gives the same classes, and need not make a number for each of the others.
    answer(slice(MANY_CLASSES))  # a model whose probabilities are unsound still fails
    predicted = np.empty(len(part.y), np.intp)
    for rows in blocks_of(len(part.y), classes):
        predicted[rows] = model.predict(part.X[:, rows])
    return Decisions(part.y, classes, predicted)


def _guesses(fold: Fold, design: Design) -> Decisions:
    """The training rows' class shares for every test row, which predict the commonest class."""
    y, classes = fold.test.y, len(fold.dataset.labels)
    shares = np.bincount(fold.train.y, minlength=classes) / len(fold.train.y)
    if SCORES[design.score].of_counts:
        return Decisions(y, classes, np.full(len(y), shares.argmax()))
    return Predictions(y, classes, np.broadcast_to(shares, (len(y), classes)).__getitem__)


def _score(predictions: Decisions, design: Design) -> float | None:
    score = SCORES[design.score].of(predictions) if len(predictions.y) else math.nan
    return None if math.isnan(score) else score


def _scored(predictions: Decisions, design: Design) -> Scored:
    return Scored(_score(predictions, design), predictions.confusion_cells())


def _pickled_size(model: Classifier) -> int | None:
    """The one measure of size that models of every library have."""
    arrays: list[pickle.PickleBuffer] = []  # which are not copied
    with suppress(Exception):  # a plugin need not be picklable
        rest = pickle.dumps(model, protocol=5, buffer_callback=arrays.append)
        return len(rest) + sum(memoryview(array).nbytes for array in arrays)
    return None
