"""What `estimator` may be: a tree that the core can grow, or anything that takes weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from narwhals.dependencies import is_into_dataframe
from sklearn import tree
from sklearn.base import clone
from sklearn.utils.validation import check_array, has_fit_parameter

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.recipes import TreeRecipe
from platform_plugins.core.settings import DECLARED
from platform_plugins.errors import InputError
from platform_plugins.schema.columns import Table
from platform_plugins.schema.frames import names_of
from platform_plugins.schema.schema import Schema
from platform_plugins.sklearn.labels import read_labels

_THEIR_TREES = (tree.DecisionTreeClassifier, tree.ExtraTreeClassifier)


def check_estimator(estimator: Any) -> None:
    if isinstance(estimator, type) or not hasattr(estimator, "fit"):
        hint = f"; the rounds are n_estimators={estimator}" if type(estimator) is int else ""
        raise InputError(
            f"estimator, the first argument, must be a classifier, not {estimator!r}{hint}"
        )
    if not has_fit_parameter(estimator, "sample_weight"):
        raise InputError(f"{type(estimator).__name__} doesn't support sample_weight")


def tree_parameters(estimator: Any, our_tree: type[TreeRecipe]) -> dict[str, Any] | None:
    """Those that shape the tree, if the core supports all that it was given."""
    if type(estimator) not in (our_tree, *_THEIR_TREES):  # a subclass may fit in its own way
        return None
    given, defaults = estimator.get_params(), vars(type(estimator)())
    # A tree's class weights would count in its splits, but not in its error.
    supported = DECLARED.keys() - {"class_weight"}
    if isinstance(estimator, our_tree):
        supported.add("categorical_features")
    if any(isinstance(given[f"min_samples_{of}"], float) for of in ("split", "leaf")) or any(
        not np.array_equal(given[name], defaults[name]) for name in given.keys() - supported
    ):
        return None
    return {name: given[name] for name in given.keys() & supported}


class GivenRows:
    """X for another library's estimator, with the shape that the engine expects."""

    def __init__(self, X: Any) -> None:
        if not is_into_dataframe(X):  # which keeps its columns' types
            unchecked = {"dtype": None, "ensure_all_finite": False, "allow_nd": True}
            X = check_array(X, accept_sparse=["csr", "csc"], **unchecked)
        self.X, self.shape = X, (X.shape[1], X.shape[0])

    def header(self) -> Table:
        """The columns without their values, which are the estimator's business."""
        return Table(np.empty((self.shape[0], 0), np.int8), self.shape[1], names_of(self.X))


@dataclass
class WeakLearner:
    schema: Schema

    def fit(self, estimator: Any, rows: GivenRows, y: Labels, weights: Floats, seed: int) -> Any:
        member = clone(estimator)
        seeded = [name for name in member.get_params() if name.endswith("random_state")]
        member.set_params(**dict.fromkeys(seeded, seed))
        member.fit(rows.X, self.schema.classes[y], sample_weight=weights)
        return member

    def ask(self, member: Any, rows: Any) -> Labels:
        labels, _ = read_labels(member.predict(rows.X), rows.shape[1])
        codes = self.schema.class_vocabulary.codes(labels, "y").astype(np.int32)
        if (codes == len(self.schema.classes)).any():
            raise InputError(
                f"{type(member).__name__} predicts values that are none of the classes"
            )
        return codes
