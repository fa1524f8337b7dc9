"""Looking into a fitted ensemble of either face. Rows are laid out as for that model's `fit`."""

import math
from typing import Any

import numpy as np

from platform_plugins.arrays import Data, Floats
from platform_plugins.core.ballot import Ballot
from platform_plugins.core.describing import stop_note
from platform_plugins.core.forest import Forest, Tree
from platform_plugins.core.hyperparameters import whole_number
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError
from platform_plugins.theory.replay import Replay
from platform_plugins.theory.traces import Trace

_LEAST_EXPONENT = -700.0  # below this, exp gives slow denormals that no sum would notice


def trace(model: Any, X: Data, y: Data | None, weights: Data | None = None) -> Trace:
    """The training error and its bounds after each round. Any data but `fit`'s is an error."""
    forest, problem = _inspected(model, X, y, weights)
    replay = Replay(forest, problem)
    given, log_given = replay.weights, np.log(replay.weights)
    ballot = Ballot(len(replay.y), forest.trained)
    ensemble_error, log_margin_bound = np.empty((2, len(forest.trees)))
    for index, vote in enumerate(replay.rounds()):
        ballot.add(*vote)
        ensemble_error[index] = given @ (ballot.winners() != replay.y)
        log_margin_bound[index] = _log_sum_exp(ballot.margins(replay.y) * -0.5 + log_given)
    return Trace(
        error=forest.errors.copy(),
        alpha=forest.alphas.copy(),
        ensemble_error=ensemble_error,
        log_margin_bound=log_margin_bound,
        classes=int(forest.trained.sum()),
        lightest_weight=float(given.min()),
        stop=forest.stop,
        stop_reason=stop_note(forest) or "Ran every round",
    )


def row_weights(
    model: Any, X: Data, y: Data | None, weights: Data | None = None, *, rounds: int | None = None
) -> Floats:
    """Each training row's share of the weight after `rounds` rounds, by default all of them.

    The heaviest rows are those that the trees keep getting wrong: hard, or mislabelled.
    """
    forest, problem = _inspected(model, X, y, weights)
    wanted, replay = _checked_rounds(rounds, forest), Replay(forest, problem)
    shares = np.zeros(len(problem.y))
    shares[replay.rows] = replay.weights
    # The later rounds too, since any of them may show that this is not the training data.
    for number, _ in enumerate(replay.rounds(), 1):
        if number == wanted:
            shares[replay.rows] = replay.weights
    return shares


def margins(
    model: Any, X: Data, y: Data | None, *, rounds: int | None = None, normalized: bool = False
) -> Floats:
    """For any labelled rows, the true class's votes minus the best rival's after `rounds` rounds.

    `normalized` divides by all the votes, which gives values from -1 to 1.
    """
    forest, problem = _inspected(model, X, y, None)
    voters = forest.rounds(0, _checked_rounds(rounds, forest))
    if not voters.alphas.any():
        return np.zeros(len(problem.y))
    votes, true_class = voters.votes(problem.X), (np.arange(len(problem.y)), problem.y)
    if forest.head_start is not None:
        votes += forest.head_start
    own, total = votes[true_class], votes.sum(axis=1)
    votes[true_class] = 0
    lead: Floats = own - votes.max(axis=1)
    return lead / np.maximum(total, np.finfo(float).tiny) if normalized else lead


def _inspected(model: Any, X: Data, y: Data | None, weights: Data | None) -> tuple[Forest, Problem]:
    if hasattr(type(model), "_problem") and not isinstance(forest := model._fitted().forest, Tree):
        return forest, model._problem(X, y, weights)
    raise InputError(
        f"{type(model).__name__} is not one of this package's boosted models: AdaBoost,"
        " AdaBoostAuto, AdaBoostClassifier or AdaBoostAutoClassifier"
    )


def _log_sum_exp(terms: Floats) -> float:
    largest = float(terms.max())
    terms -= largest
    np.maximum(terms, _LEAST_EXPONENT, out=terms)
    return largest + math.log(np.exp(terms, out=terms).sum())


def _checked_rounds(rounds: int | None, forest: Forest) -> int:
    kept = len(forest.trees)
    wanted = kept if rounds is None else whole_number("rounds", rounds, least=0)
    if wanted > kept:
        raise InputError(f"rounds is {wanted}, but the model kept only {kept}")
    return wanted
