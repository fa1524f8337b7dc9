"""Choosing a booster's settings by cross-validation on the training rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.blend import Blend
from platform_plugins.core.calibration import calibrate
from platform_plugins.core.describing import learned_nothing, stop_note
from platform_plugins.core.forest import Forest
from platform_plugins.core.settings import Settings
from platform_plugins.core.shuffle import Shuffler
from platform_plugins.core.training import Booster, Encoded

_PARTS = 5
_LARGEST_PART = 20_000  # rows
_ENOUGH_HELD_OUT = 1_200  # rows
_TYPICAL_CELLS = 30_000  # a table of this size can afford one fold for each part
_MOST_FOLDS = 10
_FEWEST_SPARE_ROWS = 8  # beyond one a class; with fewer, held-out rows say nothing
_WARINESS = 0.5  # in standard errors of the loss, roughly
_FIRST_STAGE = 8  # rounds
_SHORT_RUN = 32  # rounds; a perfect tree this early takes much of the vote


@dataclass(frozen=True)
class Candidate:
    max_depth: int
    learning_rate: float
    trial_rounds: int  # at most, in cross-validation
    min_samples_split: int = 2
    min_samples_leaf: int = 1

    def settings(self, given: Settings) -> Settings:
        return replace(
            given,
            max_depth=self.max_depth,
            learning_rate=self.learning_rate,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
        )


# Shallow trees win on noisy data, where they need shrinkage. Deep ones win on clean data, where the
# minimums keep them from being perfect, which would end boosting. The likeliest come first, so
# that the others can be abandoned sooner.
CANDIDATES = (
    Candidate(3, 0.35, 256),
    Candidate(5, 1.0, 128, min_samples_leaf=2),
    Candidate(10, 1.0, 128, min_samples_split=8),
    Candidate(1, 0.5, 1024),
    Candidate(2, 0.35, 512),
    Candidate(5, 0.25, 128, min_samples_leaf=2),
    Candidate(18, 1.0, 64, min_samples_leaf=2),
)
_UNVALIDATED = Candidate(18, 1.0, 16)


@dataclass(frozen=True)
class Trial:
    """How a candidate did on held-out rows after some rounds."""

    candidate: Candidate
    rounds: int
    loss: float
    sharpness: float
    fewest_trees: int  # in any fold; under `rounds` after an early stop


def train_auto(data: Encoded, settings: Settings) -> Blend:
    """Boost on all the rows, with the candidate of least calibrated out-of-fold log loss."""
    problem, most_rounds = data.problem, settings.n_estimators
    weights = np.ones(len(problem.y)) if problem.weights is None else problem.weights
    rows, classes = np.count_nonzero(weights), np.count_nonzero(np.bincount(problem.y, weights))
    if classes == 1 or rows - classes < _FEWEST_SPARE_ROWS:
        rounds = min(_UNVALIDATED.trial_rounds, most_rounds)
        forest = Booster(data, _UNVALIDATED.settings(settings)).boost(rounds, last=True)
        # Laplace's rule of succession: a unanimous vote has odds of rows + 1 to 1.
        return _calibrated(
            forest, _UNVALIDATED.settings(settings), math.log(_effective_rows(weights) + 1)
        )

    trials = _search(Folds(data, settings, weights), most_rounds)
    refits = ((_refit(data, trial, settings), trial) for trial in trials)
    best = next(refits)
    if _fell_short(*best):
        best = next((refit for refit in refits if not _fell_short(*refit)), best)
    forest, trial = best
    return _calibrated(forest, trial.candidate.settings(settings), trial.sharpness)


def choice_notes(forest: Blend) -> list[str]:
    """What was chosen, and why boosting ended early if it did."""
    chosen = forest.leader
    notes = [
        f"Chose depth {forest.max_depth}, rounds {len(forest.trees)},"
        f" learning rate {forest.learning_rate:g}, min_samples_split {chosen.min_samples_split},"
        f" min_samples_leaf {chosen.min_samples_leaf} and temperature {forest.temperature:.3g}"
    ]
    return [*notes, *filter(None, [stop_note(forest)])]


class Folds:
    """Stratified folds of the rows that have weight, the same for every candidate."""

    def __init__(self, data: Encoded, settings: Settings, weights: Floats) -> None:
        problem = data.problem
        rows = np.flatnonzero(weights)
        self.evidence = _effective_rows(weights)
        count = _fold_count(self.evidence, len(problem.categorical))
        self.folds = list(islice(_stratified_parts(problem.y, rows), count))

        X = problem.X if isinstance(problem.X, np.ndarray) else problem.X.tocsc()
        held_out = np.concatenate(self.folds)
        self._data, self._settings = data, settings
        self._samples = [X[:, fold] for fold in self.folds]
        self._classes = np.unique(problem.y[rows])
        self._y = self._classes.searchsorted(problem.y[held_out]).astype(np.int32)
        self._weights = weights[held_out]

    def trials(self, candidate: Candidate, stages: list[int]) -> Iterator[Trial]:
        """One trial for each number of rounds in `stages`, boosting no further than is asked."""
        runs = [self._staged_shares(candidate, fold, stages) for fold in range(len(self.folds))]
        for rounds in stages:
            shares, trees = zip(*map(next, runs), strict=True)
            loss, sharpness = calibrate(np.hstack(shares), self._y, self._weights, self.evidence)
            yield Trial(candidate, rounds, loss, sharpness, min(trees))
            if max(trees) < rounds:
                return

    def _staged_shares(
        self, candidate: Candidate, fold: int, stages: list[int]
    ) -> Iterator[tuple[Floats, int]]:
        """The fold's classes x rows shares of the votes, and how many trees have voted."""
        problem, X = self._data.problem, self._samples[fold]
        included = np.ones(len(problem.y), np.bool_)
        included[self.folds[fold]] = False
        booster = Booster(self._data, candidate.settings(self._settings), included)
        votes, voted = np.zeros((X.shape[1], problem.class_count)), 0
        for rounds in stages:
            forest = booster.boost(rounds, last=rounds == stages[-1])
            if len(forest.trees) > voted:
                forest.rounds(voted, rounds).votes(X, self._data.threads, add_to=votes)
            voted = len(forest.trees)
            yield votes.T.take(self._classes, axis=0) / (forest.alphas.sum() or 1), voted


def _effective_rows(weights: Floats) -> float:
    """How many equal rows would give as steady a mean as these weights do (Kish)."""
    relative = weights / weights.max()
    return float(relative.sum() ** 2 / np.square(relative).sum())


def _fold_count(rows: float, features: int) -> int:
    """On a small table the choice is noisy and folds are cheap; on a large one, neither."""
    needed = min(_PARTS * _ENOUGH_HELD_OUT / rows, _PARTS)
    affordable = min(_PARTS * math.sqrt(_TYPICAL_CELLS / (rows * features)), _MOST_FOLDS)
    return math.ceil(max(needed, affordable))


def _stratified_parts(y: Labels, rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
    """The parts of one partition of `rows`, then of another, without end."""
    shuffler, parts = Shuffler(0), max(_PARTS, math.ceil(len(rows) / _LARGEST_PART))
    while True:
        shuffled = rows[shuffler.permutation(len(rows))]
        by_class = shuffled[y[shuffled].argsort(kind="stable")]
        yield from (np.sort(by_class[part::parts]) for part in range(parts))


def _search(validation: Folds, most_rounds: int) -> list[Trial]:
    """Each candidate's best trial, best first."""
    bests, least_loss = [], math.inf
    for candidate in CANDIDATES:
        stages, trials = _doublings(min(candidate.trial_rounds, most_rounds)), []
        for trial in validation.trials(candidate, stages):
            trials.append(trial)
            least_loss = min(least_loss, trial.loss)
            if _hopeless(trials, len(stages) - len(trials), least_loss):
                break
        bests.append(min(trials, key=lambda trial: trial.loss))
    return sorted(bests, key=lambda trial: _wary_loss(trial, validation.evidence))


def _wary_loss(trial: Trial, rows: float) -> float:
    """A run that ends early rests on few trees, so it must win by more than a little noise."""
    ended_early = trial.fewest_trees < trial.rounds
    return trial.loss + ended_early * _WARINESS * math.sqrt(trial.loss / rows)


def _doublings(last: int) -> list[int]:
    stages = [min(_FIRST_STAGE, last)]
    while stages[-1] < last:
        stages.append(min(2 * stages[-1], last))
    return stages


def _hopeless(trials: list[Trial], stages_left: int, loss_to_beat: float) -> bool:
    """Whether the loss would stay too high even if it kept falling at its recent pace."""
    if len(trials) < 3:
        return False
    pace = (trials[-3].loss - trials[-1].loss) / 2
    return trials[-1].loss - pace * stages_left >= loss_to_beat


def _refit(data: Encoded, trial: Trial, settings: Settings) -> Forest:
    """More rows bear more rounds, and more again if the loss was still falling at the end."""
    growth = 4 if trial.rounds == trial.candidate.trial_rounds else 2
    rounds = min(growth * trial.rounds, settings.n_estimators)
    return Booster(data, trial.candidate.settings(settings)).boost(rounds, last=True)


def _fell_short(forest: Forest, trial: Trial) -> bool:
    """Whether boosting on all the rows ended so early that the trial does not speak for it."""
    return learned_nothing(forest) or len(forest.trees) < min(trial.fewest_trees, _SHORT_RUN)


def _calibrated(forest: Forest, chosen: Settings, sharpness: float) -> Blend:
    """Sharpness applies to shares of the vote, so it carries over to a run of another length."""
    return Blend(
        **forest.common_fields(),
        temperature=float(forest.alphas.sum() or 1) / sharpness,
        bias=(0.0,) * len(forest.trained),
        leader=replace(chosen, n_estimators=len(forest.trees)),
    )
