"""Growing the candidates in step on the folds, and dropping those that fall behind."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.forest import Forest
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Booster
from platform_plugins.core.tuning.calibration import Calibration
from platform_plugins.core.tuning.candidates import Candidate, suited_to
from platform_plugins.core.tuning.folding import Folding

_FIRST_STAGE = 16  # rounds; every second stage doubles them
_ENOUGH_TO_CHOOSE = 2000  # held-out rows
_OUTLOOK = 2.5  # doublings for which a run is trusted to keep its pace

# Differences in loss, in units of its noise.
_LEAST_PROGRESS = 0.05  # in a doubling
_GAP_TO_GO_ON = 0.3  # between the best loss and the one that a run can hope for
_GAP_WITHOUT_SAY = 1.5
_LEAST_SAY = 0.25  # beside the best run's; one with less would only make the model larger


class FoldRun:
    """One candidate on one fold."""

    def __init__(self, folding: Folding, fold: int, settings: Settings, logistic: bool) -> None:
        self.fold = folding.folds[fold]
        self.stages: dict[int, Forest] = {}  # the trees that each added, by its rounds
        self._trained = folding.trained
        self._votes = np.zeros((len(self.fold.scored), len(folding.trained)))
        self._start = partial(
            Booster, self.fold.data, settings, self.fold.included, logistic, folding.crew.control
        )
        self._booster: Booster | None = None

    def advance(self, rounds: int) -> None:
        self._booster = self._booster or self._start()
        added = self.stages[rounds] = self._booster.boost(rounds)
        if len(added.trees):  # with one class in the fold, there is just one tree
            # A forest of its own, so that its voter is freed at once.
            replace(added).votes(self.fold.X, 1, add_to=self._votes)

    def votes(self) -> Floats:
        return self._votes.compress(self._trained, axis=1)

    def end(self) -> None:
        self._booster = None


@dataclass(frozen=True)
class BestStage:
    rounds: int
    calibration: Calibration
    votes: Floats  # on the folds that have run, with the head start


class Entrant:
    """One candidate on every fold."""

    def __init__(
        self, folding: Folding, candidate: Candidate, given: Settings, number: int
    ) -> None:
        self.logistic = candidate.logistic
        self.settings = candidate.settings(given, folding.columns, folding.evidence)
        self.head_start = folding.log_shares * candidate.logistic  # where such a run begins
        seed = ((given.random_state or 0) * 1_000_003 + number) * 1_000_003
        seeded = [
            replace(self.settings, random_state=(seed + f) % 2**63)
            for f in range(len(folding.folds))
        ]
        self.runs = [FoldRun(folding, f, own, self.logistic) for f, own in enumerate(seeded)]
        self.stages = _stages(self.settings.n_estimators)
        self.losses: list[float] = []
        self.best: BestStage
        self._folding = folding
        self._latest: Calibration | None = None

    @property
    def loss(self) -> float:
        return self.best.calibration.loss

    def score_stage(self, scouts: int, evidence: float) -> None:
        votes = np.vstack([run.votes() for run in self.runs[:scouts]]) + self.head_start
        self._latest = calibration = self._folding.calibrate(votes, scouts, self._latest)
        noise = _noise(calibration.loss, evidence)
        if not self.losses or calibration.loss < self.loss - _LEAST_PROGRESS / 2 * noise:
            self.best = BestStage(self.stages[len(self.losses)], calibration, votes)
        self.losses.append(calibration.loss)

    def score_the_rest(self, scouts: int) -> None:
        rest = [run.votes() + self.head_start for run in self.runs[scouts:]]
        votes = np.vstack([self.best.votes, *rest])
        calibration = self._folding.calibrate(votes, len(self.runs), self.best.calibration)
        self.best = BestStage(self.best.rounds, calibration, votes)

    def may_reach(self, least_loss: float, noise: float) -> bool:
        """Whether more rounds could still help, and bring the loss near the least."""
        stages_left = len(self.stages) - len(self.losses)
        # A logistic run's first trees are much alike, so its loss may pause before it falls.
        if len(self.losses) < (5 if self.logistic else 3) or not stages_left:
            return stages_left > 0
        pace = self.losses[-3] - self.losses[-1]
        hope = self.losses[-1] - pace * min(stages_left / 2, _OUTLOOK)
        return pace > _LEAST_PROGRESS * noise and hope < least_loss + _GAP_TO_GO_ON * noise


def race(
    folding: Folding, settings: Settings, report: Callable[[int, float], None]
) -> list[tuple[Entrant, float]]:
    """Every entrant, with its say in the blend. Those that have any have run on every fold."""
    crew, scouts = folding.crew, _scouts(folding)
    candidates = suited_to(folding.columns, len(folding.log_shares))
    entrants = [Entrant(folding, c, settings, number) for number, c in enumerate(candidates)]
    running, evidence = entrants, math.fsum(folding.truth(scouts)[1])
    while running:
        steps = [(run, [e.stages[len(e.losses)]]) for e in running for run in e.runs[:scouts]]
        crew.map(_advance, steps)
        crew.map(lambda entrant: entrant.score_stage(scouts, evidence), running)
        least = min(entrant.loss for entrant in entrants)
        report(max(e.stages[len(e.losses) - 1] for e in running), least)
        running = [e for e in running if e.may_reach(least, _noise(least, evidence))]
        for run in (run for e in entrants if e not in running for run in e.runs):
            run.end()

    finalists = [e for e, say in zip(entrants, _says(entrants, evidence), strict=True) if say]
    if scouts < len(folding.folds):
        plans = [(e, e.stages[: e.stages.index(e.best.rounds) + 1]) for e in finalists]
        crew.map(_finish, [(run, stages) for e, stages in plans for run in e.runs[scouts:]])
        crew.map(lambda entrant: entrant.score_the_rest(scouts), finalists)
    evidence = math.fsum(folding.truth(len(folding.folds))[1])
    says = dict(zip(finalists, _says(finalists, evidence), strict=True))
    return [(entrant, says.get(entrant, 0.0)) for entrant in entrants]


def _advance(plan: tuple[FoldRun, list[int]]) -> None:
    run, stages = plan
    for rounds in stages:
        run.advance(rounds)


def _finish(plan: tuple[FoldRun, list[int]]) -> None:
    _advance(plan)
    plan[0].end()


def _scouts(folding: Folding) -> int:
    """How many folds it takes to choose. On a large table, only the winners run on the others."""
    counts = range(2, len(folding.folds))
    enough = (n for n in counts if math.fsum(folding.truth(n)[1]) >= _ENOUGH_TO_CHOOSE)
    return next(enough, len(folding.folds))


def _stages(last: int) -> list[int]:
    stages = [min(_FIRST_STAGE, last)]
    while stages[-1] < last:
        stages.append(min(stages[-2] * 2 if len(stages) > 1 else stages[-1] * 3 // 2, last))
    return stages


def _noise(loss: float, evidence: float) -> float:
    """Roughly the standard error of a mean log loss."""
    return math.sqrt(max(loss, 1e-12) / evidence)


def _says(entrants: list[Entrant], evidence: float) -> list[float]:
    """Shares that fall smoothly with the loss. Fitting them gained nothing on new rows."""
    losses = np.array([entrant.loss for entrant in entrants])
    gaps = (losses - losses.min()) / _noise(losses.min(), evidence)
    says = np.square(1 - gaps.clip(0, _GAP_WITHOUT_SAY) / _GAP_WITHOUT_SAY)
    says[says < _LEAST_SAY] = 0
    return list(says / math.fsum(says))
