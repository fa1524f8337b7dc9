"""A run of boosting, round by round: the numbers, and what they show."""

import math
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from functools import cached_property

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.forest import Stop
from platform_plugins.theory.textbook import rounds_for_zero_error

_ROUNDING = 1e-9
_FEWEST_ROUNDS_FOR_A_TREND = 12


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """Arrays with one entry per kept round, where `ensemble_error <= margin_bound <= bound`.

    All of it speaks of the training rows alone. Printing a trace says what it shows.
    """

    error: Floats  # of the round's tree, under the round's weights
    alpha: Floats
    ensemble_error: Floats  # of the trees so far, under the weights given to `fit`
    log_margin_bound: Floats
    classes: int  # K: those that have weight
    lightest_weight: float  # a training error below this is zero
    stop: Stop
    stop_reason: str

    @cached_property
    def edge(self) -> Floats:
        """How far `error` lies below that of guessing, 1 - 1/K."""
        return 1 - 1 / self.classes - self.error

    @cached_property
    def normalizer(self) -> Floats:
        """Z = (1 - e) exp(-alpha / 2) + e exp(alpha / 2)."""
        return _exp(self._log_normalizer)

    @cached_property
    def log_bound(self) -> Floats:
        """Finite even where `bound` is 0 or infinite in float64."""
        return np.cumsum(self._log_normalizer)

    @cached_property
    def bound(self) -> Floats:
        """The running product of `normalizer`. It may exceed 1."""
        return _exp(self.log_bound)

    @cached_property
    def margin_bound(self) -> Floats:
        """The weighted mean of exp(-margin / 2). It needs the rows, where `bound` does not."""
        return _exp(self.log_margin_bound)

    @property
    def vacuous(self) -> bool:
        """Whether the last `bound` is 1 or more, and so says nothing."""
        return bool(self.log_bound[-1] > -_ROUNDING)

    def findings(self) -> list[str]:
        """What this run shows, in a few short paragraphs."""
        if self.classes == 1:
            return ["The training rows hold one class, so there is nothing to boost."]
        paragraphs = [
            f"{self._on_the_error()} {self._on_the_bounds()}",
            self._on_the_edge(),
            self._on_the_rounds_needed() if self.classes == 2 else self._on_the_strength(),
            None if self.stop == Stop.ALL_ROUNDS else f"{self.stop_reason}.",
        ]
        return list(filter(None, paragraphs))

    def __repr__(self) -> str:
        return "\n".join(self.findings())

    @cached_property
    def _log_normalizer(self) -> Floats:
        with np.errstate(divide="ignore"):  # a perfect round's log(0) drops out of the sum
            wrong = np.log(self.error) + self.alpha / 2
        logs: Floats = np.logaddexp(np.log1p(-self.error) - self.alpha / 2, wrong)
        return logs

    def _on_the_error(self) -> str:
        last, rounds = self.ensemble_error[-1], len(self.error)
        if rounds == 1:
            return f"The training error is {last:.3g} after the only round."
        if last > 0:
            start = f"The training error is {self.ensemble_error[0]:.3g} after round 1"
            return f"{start}, and {last:.3g} after round {rounds:,}."
        zero_from = len(np.trim_zeros(self.ensemble_error, "b")) + 1
        if zero_from == rounds:
            return f"The training error is zero after round {rounds:,}, the last."
        return f"The training error is zero from round {zero_from:,} to the last, {rounds:,}."

    def _on_the_bounds(self) -> str:
        product, margin = _exp_text(self.log_bound[-1]), _exp_text(self.log_margin_bound[-1])
        if self.vacuous:
            text = f"The product bound ends at {product}, so it is vacuous: no error exceeds 1."
        elif self.log_bound[-1] < math.log(self.lightest_weight) - _ROUNDING:
            text = f"The product bound ends at {product}, less than any one row weighs."
        else:
            text = f"The product bound guarantees at most {product}."
        if self.log_margin_bound[-1] > self.log_bound[-1] - 0.01:
            return text
        if self.log_margin_bound[-1] > -_ROUNDING:
            return f"{text} The margin bound, {margin}, is vacuous too."
        return f"{text} The margin bound is tighter, at {margin}."

    def _on_the_edge(self) -> str | None:
        edge, rounds = self.edge, len(self.edge)
        if not self.alpha.any():
            return None
        if self.stop == Stop.CHANCE_LEVEL:
            return (
                f"The edge over chance did not persist: it was {edge[0]:.3g} in round 1 and gone in"
                f" round {rounds + 1:,}."
            )
        if rounds == 1:
            return f"The tree's edge over chance is {edge[0]:.3g}."
        least = f"at least {edge.min():.3g} (round {edge.argmin() + 1:,})"
        if rounds < _FEWEST_ROUNDS_FOR_A_TREND:
            return f"Every tree had an edge over chance of {least}."
        # The first rounds are always the easiest, so the trend is read after them.
        quarter = rounds // 4
        early, late = edge[quarter : 2 * quarter].mean(), edge[-quarter:].mean()
        trend = "persisted in this run" if late >= 0.75 * early else "is fading"
        return (
            f"The edge over chance {trend}: it averaged {early:.3g} in rounds {quarter + 1:,} to"
            f" {2 * quarter:,} and {late:.3g} in the last {quarter:,}, and was always {least}."
        )

    def _on_the_rounds_needed(self) -> str | None:
        """The textbook's promise, where it applies."""
        if self.stop != Stop.ALL_ROUNDS or not (self.error.all() and self.alpha.all()):
            return None  # some tree was perfect, or had no edge
        if not np.allclose(self.alpha, np.log((1 - self.error) / self.error), rtol=1e-6, atol=0):
            return None  # the learning rate is not 1
        edge = float(self.edge.min())
        rows = math.ceil((1 - 1e-12) / self.lightest_weight)  # 1 / (1 / 49) is above 49
        rounds = rounds_for_zero_error(edge, rows)
        when = f"round {rounds:,}" if rounds < 10**12 else f"round {_exp_text(math.log(rounds))}"
        if rounds <= len(self.error):
            return f"That edge alone guarantees a training error of zero from {when} to the last."
        promise = (
            f"If an edge of {edge:.3g} persisted, the training error would be zero from {when}"
        )
        if self.ensemble_error[-1] == 0:
            return f"{promise} at the latest. This run got there sooner."
        return f"{promise} at the latest. Nothing here shows that it will persist."

    def _on_the_strength(self) -> str:
        classes, lowering = self.classes, int((self._log_normalizer < -_ROUNDING).sum())
        count = f"{lowering:,} of {len(self.error):,} lowered the product"
        if not self.vacuous:
            return f"The trees are strong enough for a guarantee with {classes} classes: {count}."
        error = self.error[self.error > 0]
        at_rate_one = np.log(classes**2 / (classes - 1) * error * (1 - error)).sum() / 2
        if at_rate_one < -_ROUNDING:
            return (
                f"The learning rate keeps the product up, and not weak trees: {count}, but at"
                " learning rate 1 the same errors would bring it below 1."
            )
        return (
            f"The trees are too weak for a guarantee from the product with {classes} classes:"
            f" {count}. At learning rate 1 that takes an error below 1/{classes}, and their median"
            f" is {np.median(self.error):.3g}. The training error can fall all the same. Deeper"
            " trees (AdaBoost's base_max_depth) usually err less."
        )


def _exp(logs: Floats) -> Floats:
    with np.errstate(over="ignore", under="ignore"):
        return np.exp(logs)


def _exp_text(log: float) -> str:
    """exp(log) to three digits, also beyond the range of float64."""
    if abs(log) < 700:
        return f"{math.exp(log):.3g}"
    return f"{Context(prec=3, Emin=MIN_EMIN, Emax=MAX_EMAX).exp(Decimal(log)):g}"
