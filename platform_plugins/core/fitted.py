"""The one fitted model behind both faces, the commands, theory and storage."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats, Labels, Numbers, as_weights
from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Forest
from platform_plugins.core.samme import Committee
from platform_plugins.core.settings import Settings
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError
from platform_plugins.schema.schema import Schema
from platform_plugins.schema.vocabulary import Vocabulary, in_order


@dataclass(eq=False)
class FittedModel:
    schema: Schema
    voters: Forest | Committee
    settings: Settings
    gaps: NDArray[np.bool_]  # for each feature, whether training may have met a missing value
    members: list[Any] | None = field(default=None, init=False)  # once a face has made them

    def __post_init__(self) -> None:
        # Arranging thousands of trees takes longer than most predictions, and little beside a fit.
        if isinstance(self.voters, Blend):
            _ = self.voters.voter(for_many_rows=True), self.unread

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedModel, (self.schema, self.voters, self.settings, self.gaps)

    @cached_property
    def unread(self) -> set[int]:
        """The features that no tree tests, and in which any text is a valid category."""
        tested = np.flatnonzero(np.bincount(self.forest.nodes["feature"] + 1)[1:])
        worded = {p for p, known in self.schema.vocabularies.items() if known.holds != "numbers"}
        return worded - set(self.forest.sources[tested].tolist())

    @property
    def forest(self) -> Forest:
        if isinstance(self.voters, Committee):
            raise InputError(
                "this takes a model of the core's own trees, and this one boosts"
                f" {type(self.voters.members[0]).__name__}"
            )
        return self.voters


def pose(
    schema: Schema, settings: Settings, X: Numbers, y: Labels, weights: Floats | None = None
) -> Problem:
    """The problem of these coded rows, whose weights are multiplied by those of their classes."""
    if settings.class_weight == "balanced":
        totals = np.bincount(y, weights)
        shares = (1.0 if weights is None else weights) / np.where(totals > 0, totals, 1)[y]
        weights = as_weights(shares, len(y))
    elif isinstance(settings.class_weight, dict):
        factors = as_weights(
            class_factors(settings.class_weight, schema.class_vocabulary)[y], len(y)
        )
        weights = factors if weights is None else as_weights(factors * weights, len(y))
    return Problem(X, schema.categorical, y, len(schema.classes), weights)


def class_factors(class_weight: Mapping[Any, float], classes: Vocabulary) -> Floats:
    """Each class's weight, by code."""
    codes = {label: classes.find(label) for label in class_weight}
    factors = {code: class_weight[label] for label, code in codes.items() if code is not None}
    # A fold may lack a class, so a spare key is a mistake only while some class has no weight.
    spare = [label for label, code in codes.items() if code is None]
    if spare and len(factors) < len(classes.values):
        raise InputError(f"class_weight names {in_order(spare)}, which y does not hold")
    return np.array([factors.get(code, 1.0) for code in range(len(classes.values))])
