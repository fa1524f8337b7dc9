"""Why boosting works: the training-error bound, and what each round did to the rows."""

from platform_plugins.theory.inspection import margins, row_weights, trace
from platform_plugins.theory.textbook import (
    coefficient,
    edge,
    error_bound,
    exponential_bound,
    normalizer,
    rounds_for_zero_error,
)
from platform_plugins.theory.traces import Trace

__all__ = [
    "Trace",
    "coefficient",
    "edge",
    "error_bound",
    "exponential_bound",
    "margins",
    "normalizer",
    "rounds_for_zero_error",
    "row_weights",
    "trace",
]
