"""Fitting and scoring one model on one fold."""

import math
from dataclasses import dataclass
from time import perf_counter

import msgspec

from platform_plugins.arrays import Floats, as_probabilities
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.design import Design, Fold, Part
from platform_plugins.harness.results import ConfusionCells
from platform_plugins.harness.scores import SCORES, Predictions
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
        test = _scored(model, fold.test, design.score)
        tested = perf_counter()
        counts = model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()
        return FoldResult(
            train=_scored(model, fold.train, design.score) if self.score_training else None,
            test=test,
            train_time=fitted - started,
            test_time=tested - fitted,
            counts=(float(counts[0]), float(counts[1]), float(counts[2])),
            notes=list(map(str, model.getNotes())),
            warned=model.getStatus() != Status.NORMAL,
            graph="".join(f"{line}\n" for line in model.graph()) if self.draw else None,
        )


def _scored(model: Classifier, part: Part, score_name: str) -> Scored:
    classes = model.getClassNumStates()

    def answer(rows: slice) -> Floats:
        return as_probabilities(model.predict_proba(part.X[:, rows]), len(part.y[rows]), classes)

    predictions = Predictions(part.y, classes, answer)
    score = SCORES[score_name].of(predictions)
    return Scored(None if math.isnan(score) else score, predictions.confusion_cells())
