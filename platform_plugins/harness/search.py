"""Nested cross-validation: choosing hyperparameters inside one outer fold."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from statistics import fmean
from time import perf_counter
from typing import Any

import numpy as np

from platform_plugins.arrays import Data, as_probabilities
from platform_plugins.errors import InputError
from platform_plugins.harness.configured import ConfiguredModel, Hyperparameters
from platform_plugins.harness.design import Design, Fold
from platform_plugins.harness.evaluation import Evaluation, FoldResult, predict
from platform_plugins.harness.results import MANY_CLASSES
from platform_plugins.harness.scores import SCORES, blocks_of

ROUNDS = "n_estimators"


@dataclass(frozen=True)
class Search:
    """The job of `grid`."""

    model: ConfiguredModel
    combinations: Sequence[Hyperparameters]
    nested: int

    def run(self, fold: Fold, design: Design, seed: int) -> FoldResult:
        """Choose on the training rows alone, then refit the choice and score the test rows."""
        families = self._families(fold)
        started = perf_counter()
        inner = replace(design, folds=self.nested).partition(fold.dataset, fold.train.rows, seed)
        scores = np.empty((self.nested, len(self.combinations)))
        for number, row in enumerate(scores):
            inner_fold = fold.inner(inner.train(number), inner.test(number))
            for family in families:
                row[family] = list(self._score_family(family, inner_fold, design))
        defined = scores[~np.isnan(scores).any(axis=1)]
        if len(defined) == 0:
            raise InputError(f"{design.score} is undefined, as each inner fold holds one class")
        inner_scores = list(map(fmean, defined.T))
        searching = perf_counter() - started

        chosen = self.model.set(self.combinations[first_best(inner_scores, design.score)])
        result = Evaluation(chosen, score_training=False).run(fold, design, seed)
        result.inner_scores = inner_scores
        result.train_time += searching
        return result

    def _families(self, fold: Fold) -> list[list[int]]:
        """The combinations that one fit can answer, in order of rounds."""
        # A stage comes whole, which with very many classes may not fit in memory.
        rows, classes = len(fold.train.y) // self.nested, len(fold.dataset.labels)
        is_vast = classes > MANY_CLASSES and len(blocks_of(rows, classes)) > 1
        if is_vast or not hasattr(self.model.create(), "staged_predict_proba"):
            return [[position] for position in range(len(self.combinations))]
        families: dict[Any, list[int]] = defaultdict(list)
        for position, combination in enumerate(self.combinations):
            others = sorted(item for item in combination.items() if item[0] != ROUNDS)
            is_staged = type(combination.get(ROUNDS)) is int
            families[repr(others) if is_staged else position].append(position)
        return [
            sorted(family, key=lambda position: self.combinations[position].get(ROUNDS, 0))
            for family in families.values()
        ]

    def _score_family(self, family: list[int], fold: Fold, design: Design) -> Iterator[float]:
        model: Any = fold.fit(self.model.set(self.combinations[family[-1]]).create())
        score, (X, y) = SCORES[design.score], (fold.test.X, fold.test.y)
        if len(family) == 1:
            yield score.of(predict(model, fold.test, design))
            return
        rounds = [self.combinations[position][ROUNDS] for position in family]
        for stage in _after_rounds(iter(model.staged_predict_proba(X)), rounds):
            yield score.compute(y, as_probabilities(stage, len(y), model.getClassNumStates()))


def first_best(scores: Sequence[float], score_name: str) -> int:
    return int((np.argmin if SCORES[score_name].lower_is_better else np.argmax)(scores))


def _after_rounds(stages: Iterator[Data], rounds: list[int]) -> Iterator[Data]:
    """The stage at each of the ascending rounds. After an early stop, the last one stands."""
    latest, reached = None, 0
    for wanted in rounds:
        for latest in islice(stages, wanted - reached):  # noqa: B007 - only the last is wanted
            pass
        reached = wanted
        yield latest
