"""Looking into a fitted ensemble of either face. Rows are laid out as for that model's `fit`."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from platform_plugins.arrays import Data, Floats, Labels, Numbers
from platform_plugins.core.ballot import Ballot
from platform_plugins.core.blend import Blend
from platform_plugins.core.describing import stop_note
from platform_plugins.core.forest import Forest, Tree
from platform_plugins.core.hyperparameters import whole_number
from platform_plugins.core.samme import Committee, RowWeights
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError
from platform_plugins.theory.traces import Trace

Voters: TypeAlias = Forest | Committee

_ERROR_TOLERANCE = 1e-9  # relative, so that errors near the floor are told apart too
_LEAST_EXPONENT = -700.0  # below this, exp gives slow denormals that no sum would notice


def trace(model: Any, X: Data, y: Data | None, weights: Data | None = None) -> Trace:
    """The training error and its bounds after each round. Any data but `fit`'s is an error."""
    forest, problem = _inspected(model, X, y, weights)
    replay = RowWeights(problem)
    given, log_given = replay.weights, np.log(replay.weights)
    ballot = Ballot(len(replay.y), forest.trained)
    ensemble_error, log_margin_bound = np.empty((2, len(forest.alphas)))
    for index, vote in enumerate(_rounds(forest, problem.X, replay)):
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
    wanted, replay = _checked_rounds(rounds, forest), RowWeights(problem)
    shares = replay.of_every_row()
    # The later rounds too, since any of them may show that this is not the training data.
    for number, _ in enumerate(_rounds(forest, problem.X, replay), 1):
        if number == wanted:
            shares = replay.of_every_row()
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


def _inspected(model: Any, X: Data, y: Data | None, weights: Data | None) -> tuple[Voters, Problem]:
    if hasattr(type(model), "_problem") and not isinstance(forest := model._fitted().voters, Tree):
        return forest, model._problem(X, y, weights)
    raise InputError(
        f"{type(model).__name__} is not one of this package's boosted models: AdaBoost,"
        " AdaBoostAuto, AdaBoostClassifier or AdaBoostAutoClassifier"
    )


def _rounds(forest: Voters, X: Numbers, replay: RowWeights) -> Iterator[tuple[Labels, float]]:
    """Each round's predictions and alpha, once `replay` has the weights that they led to."""
    if isinstance(forest, Blend) and forest.validation:
        raise InputError(
            "a self-tuned model blends runs on different folds, so it has no rounds to replay; fit"
            " its leading run alone, as AdaBoostClassifier(**model.best_params_), and inspect that"
        )
    members = zip(forest.member_votes(X), forest.errors.tolist(), strict=True)
    for number, ((predicted, alpha, _), stored) in enumerate(members, 1):
        predicted = predicted[replay.rows]
        wrong, error = replay.mistakes(predicted)
        if not math.isclose(error, stored, rel_tol=_ERROR_TOLERANCE):
            raise InputError(
                "these are not the rows, labels and weights that the model was fitted to: the error"
                f" of round {number} is {error:.10g} on them, but was {stored:.10g} in training."
                " The bounds speak only of the training rows; use staged_score for others"
            )
        if error > 0:
            replay.reweight(wrong, error, alpha)
        yield predicted, alpha


def _log_sum_exp(terms: Floats) -> float:
    largest = float(terms.max())
    terms -= largest
    np.maximum(terms, _LEAST_EXPONENT, out=terms)
    return largest + math.log(np.exp(terms, out=terms).sum())


def _checked_rounds(rounds: int | None, forest: Voters) -> int:
    kept = len(forest.alphas)
    wanted = kept if rounds is None else whole_number("rounds", rounds, least=0)
    if wanted > kept:
        raise InputError(f"rounds is {wanted}, but the model kept only {kept}")
    return wanted
