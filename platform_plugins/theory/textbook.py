"""The textbook's quantities. They hold for two classes and a learning rate of 1, and only there."""

import math
from fractions import Fraction
from numbers import Real
from typing import Any

from platform_plugins.core.hyperparameters import whole_number
from platform_plugins.errors import InputError


def edge(error: float) -> float:
    """How far a weighted error lies below chance. The signed correlation is twice this."""
    return 0.5 - _between("error", error, 1)


def coefficient(error: float) -> float:
    """The vote of a tree whose predictions are -1 and +1: half of SAMME's alpha."""
    error = _between("error", error, 1)
    if error in (0, 1):
        raise InputError(f"error must be above 0 and below 1: at {error:g} the vote is infinite")
    return (math.log1p(-error) - math.log(error)) / 2


def normalizer(error: float) -> float:
    """The factor by which a round with this error shrinks the bound on the training error."""
    error = _between("error", error, 1)
    return 2 * math.sqrt(error * (1 - error))


def error_bound(edge: float, rounds: int) -> float:
    """The most training error that is left after `rounds` rounds of at least this edge."""
    edge, rounds = _between("edge", edge, 0.5), whole_number("rounds", rounds, least=0)
    if edge == 0.5:
        return float(rounds == 0)
    return math.exp(math.log1p(-4 * edge**2) * rounds / 2)


def exponential_bound(edge: float, rounds: int) -> float:
    """A simpler bound, never below `error_bound`."""
    edge, rounds = _between("edge", edge, 0.5), whole_number("rounds", rounds, least=0)
    return math.exp(-2 * edge**2 * rounds)


def rounds_for_zero_error(edge: float, samples: int) -> int:
    """The fewest rounds that put `exponential_bound` strictly below one sample's weight."""
    edge, samples = _between("edge", edge, 0.5), whole_number("samples", samples)
    if edge == 0:
        raise InputError("edge must be above 0: without one, no number of rounds is enough")
    # Fractions, since the square of a tiny edge underflows.
    return Fraction(math.log(samples)) // (2 * Fraction(edge) ** 2) + 1


def _between(name: str, value: Any, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or value < 0 or not value <= most:
        raise InputError(f"{name} must be a number from 0 to {most}, not {value!r}")
    return float(value)
