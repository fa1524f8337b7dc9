"""Exact path-dependent Shapley values, which csrc/shap.c computes."""

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.blend import Blend
from platform_plugins.core.forest import Forest, Tree
from platform_plugins.core.native import Control, Matrix, lib, new, pointer
from platform_plugins.core.threads import thread_count
from platform_plugins.errors import InputError


def shap_values(forest: Forest, X: Numbers, n_jobs: int | None = None) -> Floats:
    """Samples x (features + 1) x classes, the base value last. Along the middle axis they add up
    to the probabilities, or to a blend's logits. A derived column plays as its source feature.
    """
    if np.isnan(forest.nodes["rows"][0]):
        raise InputError(
            "this model was saved in format 1, which lacks each node's share of the training rows;"
            " Shapley values need those, so fit it again"
        )
    matrix, rows = Matrix(forest.extended(X)), X.shape[1]
    player_of = forest.sources.astype(np.int32)
    smoothing = forest.pseudo_weight if isinstance(forest, Tree) else 0.0
    fields = pointer(player_of), forest.feature_count, isinstance(forest, Tree), smoothing
    game, control = (
        new("pp_game *", fields),
        Control(thread_count(n_jobs, rows * len(forest.nodes))),
    )
    values = np.empty((rows, forest.feature_count + 1, len(forest.trained)))
    control.check(
        lib.pp_shap_values(
            forest.voter(False), forest.struct, matrix.struct, game, control.struct, pointer(values)
        )
    )
    if isinstance(forest, Tree):
        return values
    if isinstance(forest, Blend):
        values /= forest.temperature
        values[:, -1] += np.where(forest.trained, forest.bias, -np.inf)
    elif forest.total > 0:
        values /= forest.total
    else:
        values[:, -1] = forest.trained / forest.trained.sum()
    return values
