"""The self-tuned model: trees from many runs, whose votes are logits."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.forest import Forest
from platform_plugins.core.settings import Settings


@dataclass(frozen=True)
class Validation:
    """Out-of-fold scores, beside those of guessing from the classes' shares."""

    log_loss: float
    accuracy: float
    guessing_log_loss: float
    guessing_accuracy: float


@dataclass(frozen=True, eq=False)
class Blend(Forest):
    """Its probabilities are `softmax(votes / temperature + bias)` over the trained classes."""

    temperature: float
    bias: tuple[float, ...]  # for each declared class
    leader: Settings  # those of the leading run of SAMME
    validation: Validation | None = None  # None if it is one run on all the rows

    max_depth = property(attrgetter("leader.max_depth"))
    learning_rate = property(attrgetter("leader.learning_rate"))
    min_samples_split = property(attrgetter("leader.min_samples_split"))
    min_samples_leaf = property(attrgetter("leader.min_samples_leaf"))

    @cached_property
    def head_start(self) -> Floats | None:
        """The bias as votes, so that labels, stages and ties need no rule of their own."""
        if not any(self.bias):
            return None
        bias = np.array(self.bias)
        return np.where(self.trained, bias - bias[self.trained].min() + 1, 0) * self.temperature

    def influence(self) -> Floats:
        """Each tree's mean vote."""
        strengths = (
            np.where(self.nodes["label"] >= 0, self.nodes["value"], 0) * self.nodes["weight"]
        )
        return self.alphas * np.add.reduceat(strengths, self.node_starts[:-1])

    def _vote_shares(
        self, X: Numbers, n_jobs: int | None, votes: Floats | None, total: float
    ) -> Floats:
        # From the shares, whose ties are exact, so that `classes` stays the first maximum.
        logits = super()._vote_shares(X, n_jobs, votes, total)
        logits -= logits.max(axis=1, keepdims=True)
        logits *= total / self.temperature
        odds: Floats = np.exp(logits, out=logits)
        odds[:, ~self.trained] = 0
        odds /= odds.sum(axis=1, keepdims=True)
        return odds
