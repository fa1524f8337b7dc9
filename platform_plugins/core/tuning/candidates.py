"""The settings that race. Each is best on some kind of table, and they err in different ways."""

import math
from dataclasses import dataclass, replace

from platform_plugins.core.settings import Settings

_ROWS_AT_FULL_RATE = 8000
_ROUNDS_IF_SQUARE = 3200
_MOST_LOGISTIC_CLASSES = 32  # its time and memory grow with rows x classes
_MOST_SEARCHED_FEATURES = 500  # for trees that try every threshold


@dataclass(frozen=True)
class Candidate:
    logistic: bool
    depth: int
    splitter: str
    feature_share: float
    learning_rate: float
    least_leaf: int
    most_rounds: int

    def settings(self, given: Settings, features: int, rows: float) -> Settings:
        # Few rows are soon fitted, so they can afford smaller steps, which average more trees.
        rate = self.learning_rate * min(max(math.sqrt(rows / _ROWS_AT_FULL_RATE), 0.5), 1)
        # With far more features than rows, trees are dear: fewer take larger steps.
        rounds = min(self.most_rounds, max(round(_ROUNDS_IF_SQUARE * rows / features), 64))
        rate = min(rate * math.sqrt(self.most_rounds / rounds), 1)
        # On a very wide table, the features that a node tries grow only as their square root.
        tried = self.feature_share * min(features, 16 * math.sqrt(features))
        return replace(
            given,
            n_estimators=min(rounds, given.n_estimators),
            max_depth=self.depth,
            splitter=self.splitter,
            max_features=max(round(tried), 1),
            learning_rate=round(rate, 2),
            min_samples_leaf=self.least_leaf,
        )


# The costliest come first, so that threads finish together.
CANDIDATES = (
    Candidate(False, 12, "random", 0.7, 1.0, 2, 384),
    Candidate(False, 8, "random", 0.5, 0.25, 4, 512),
    Candidate(True, 7, "random", 0.4, 0.12, 1, 768),
    Candidate(True, 4, "best", 0.3, 0.15, 1, 384),
    Candidate(True, 3, "random", 1.0, 0.2, 1, 1000),
)
UNVALIDATED = Candidate(False, 14, "random", 1.0, 1.0, 1, 64)


def suited_to(features: int, classes: int) -> list[Candidate]:
    return [
        candidate
        for candidate in CANDIDATES
        if (classes <= _MOST_LOGISTIC_CLASSES or not candidate.logistic)
        and (features <= _MOST_SEARCHED_FEATURES or candidate.splitter == "random")
    ]
