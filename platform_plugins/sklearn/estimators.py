"""The estimators. As scikit-learn requires, hyperparameters are checked by `fit`."""

from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self, cast

import numpy as np

from platform_plugins.arrays import Floats
from platform_plugins.core.blend import Blend
from platform_plugins.core.describing import tree_graph
from platform_plugins.core.fitted import FittedModel, pose
from platform_plugins.core.names import Names
from platform_plugins.core.recipes import AdaBoostRecipe, AutoRecipe, TreeRecipe
from platform_plugins.core.samme import Committee, boost
from platform_plugins.errors import InputError
from platform_plugins.schema.frames import as_table
from platform_plugins.sklearn.base import BoostedClassifier, ForestClassifier
from platform_plugins.sklearn.folds import read_folds, read_groups
from platform_plugins.sklearn.labels import read_weights
from platform_plugins.sklearn.weak_learners import (
    GivenRows,
    WeakLearner,
    check_estimator,
    tree_parameters,
)


@dataclass(eq=False, repr=False)
class DecisionTreeClassifier(TreeRecipe, ForestClassifier):
    """A weighted-Gini tree: `x == v` tests on categories, `x <= t` tests on numbers.

    `max_depth=None` sets no limit. The minimums count rows, not weight. Columns are read as by
    `AdaBoostClassifier`.
    """

    def graph(self, title: str = "") -> list[str]:
        return tree_graph(self._fitted().forest, Names.of(self._model), title)


class _Ensemble(BoostedClassifier):
    @property
    def estimators_(self) -> list[Any]:
        """The kept members, each a fitted estimator."""
        return DecisionTreeClassifier.members_of(self._fitted())


@dataclass(eq=False, repr=False)
class _Estimator:
    """A base of its own, for this argument to come first, as in scikit-learn."""

    estimator: Any = None


@dataclass(eq=False, repr=False)
class AdaBoostClassifier(AdaBoostRecipe, _Ensemble, _Estimator):
    """SAMME over weighted-Gini trees. Probabilities are each class's share of the votes.

    Numbers are ordered; string, boolean and categorical columns are categories, and so are the
    columns in `categorical_features` ("all", names, positions or a mask). A numeric column with
    more than `max_bins` distinct values is binned once; `max_bins=None` tries every threshold.

    `estimator` replaces the trees with any classifier that takes `sample_weight`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on X, samples x features. If fitting fails, the model stays as it was."""
        if (native := self._for_the_core()) is None:
            return self._boost_estimator(GivenRows(X), y, sample_weight)
        settings = native._settings()
        return self._learn(*native._encode(as_table(X), y, sample_weight, settings), settings)

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the drop in impurity; all zero if nothing was split."""
        if not isinstance(voters := self._fitted().voters, Committee):
            return voters.importances()
        shares = np.array([member.feature_importances_ for member in voters.members])
        return cast(Floats, voters.alphas @ shares / (voters.alphas.sum() or 1))

    def _for_the_core(self) -> "AdaBoostClassifier | None":
        """The same model without an `estimator`, if there is one."""
        if self.estimator is None:
            return self
        check_estimator(self.estimator)
        tree = tree_parameters(self.estimator, DecisionTreeClassifier)
        self._refuse_tree_settings("estimator", *["max_bins"] * (tree is not None))
        if tree is None:
            return None
        given = {f.name: getattr(self, f.name) for f in fields(AdaBoostClassifier)}
        shared = "random_state", "n_jobs", "categorical_features"
        tree |= {name: given[name] for name in shared if given[name] is not None}
        tree["base_max_depth"] = tree.pop("max_depth")
        tree["max_bins"] = tree.get("max_bins") or self.max_bins
        return replace(AdaBoostClassifier(**given | tree), estimator=None)

    def _boost_estimator(self, rows: Any, y: Any, sample_weight: Any) -> Self:
        if self.categorical_features is not None:
            raise InputError("categorical_features would have no effect beside this estimator")
        settings = self._settings()
        schema, codes = self._learn_schema(rows.header(), y)
        problem = pose(schema, settings, rows, codes, read_weights(sample_weight, len(codes)))
        learner = WeakLearner(schema)
        fit = partial(learner.fit, self.estimator, rows, codes)
        committee = boost(problem, settings, fit, learner.ask)
        return self._accept(
            FittedModel(schema, committee, settings, np.ones(rows.shape[0], np.bool_))
        )

    def _samples(self, X: Any) -> tuple[Any, int | None]:
        if not isinstance(self._model.voters, Committee):
            return super()._samples(X)
        self._matching((rows := GivenRows(X)).header())
        return rows, None

    def _saved_parameters(self) -> dict[str, Any]:
        """A tree is saved as its settings. No file holds another estimator, as `save` will say."""
        return BoostedClassifier._saved_parameters(self._for_the_core() or self)


@dataclass(eq=False, repr=False)
class AdaBoostAutoClassifier(AutoRecipe, _Ensemble):
    """A blend of boosting runs, chosen and calibrated on folds of the training rows.

    `cv` gives those folds: their number, a splitter, or (train, test) pairs of positions. Scores
    are the probabilities' logarithms. Columns are read as by `AdaBoostClassifier`.
    """

    cv: Any = field(default=None, kw_only=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train on X, samples x features. Rows that share a group are held out together."""
        settings = self._settings()
        schema, data = self._encode(as_table(X), y, sample_weight, settings)
        problem = data.problem
        problem.groups = read_groups(groups, len(problem.y))
        problem.folds = read_folds(self.cv, X, problem.y, groups)
        return self._learn(schema, data, settings)

    @property
    def best_score_(self) -> float:
        """The out-of-fold log loss; NaN if the rows were too few to hold any out."""
        validation = cast(Blend, self._fitted().forest).validation
        return validation.log_loss if validation else np.nan

    @property
    def best_params_(self) -> dict[str, Any]:
        """The leading run's settings, as arguments for `AdaBoostClassifier`."""
        chosen = AdaBoostRecipe.arguments_for(cast(Blend, self._fitted().forest).leader)
        return chosen | {"categorical_features": self.categorical_features}

    def _saved_parameters(self) -> dict[str, Any]:
        """A splitter is code, and positions belong to the training rows, so neither is saved."""
        return super()._saved_parameters() | {"cv": self.cv if type(self.cv) is int else None}

    def _decisions(self, scores: Floats) -> Floats:
        # The floor keeps scores finite, which CalibratedClassifierCV needs.
        return super()._decisions(np.log(np.maximum(scores, np.finfo(np.float64).tiny)))


ESTIMATORS = AdaBoostClassifier, AdaBoostAutoClassifier, DecisionTreeClassifier
