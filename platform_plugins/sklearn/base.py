"""What the estimators share: they are a `Forest` from the core, and the coding of its inputs."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from platform_plugins.arrays import Floats, Numbers, as_weights
from platform_plugins.core import hyperparameters as checked
from platform_plugins.core.describing import Names, forest_graph, learned_nothing, stop_note
from platform_plugins.core.forest import Forest
from platform_plugins.core.training import Problem
from platform_plugins.errors import InputError
from platform_plugins.sklearn.columns import Vocabulary
from platform_plugins.sklearn.features import Features
from platform_plugins.sklearn.labels import class_codes, learn_classes, row_weights
from platform_plugins.sklearn.tables import as_table
from platform_plugins.storage.model_file import write
from platform_plugins.storage.saved_model import SavedModel, model_name


class _LargeCategories(Exception):
    """The core met integer categories that float64 cannot tell apart; args holds their columns."""


class ForestClassifier(ClassifierMixin, BaseEstimator, ABC):
    categorical_features: Any
    class_weight: Any
    min_weight_fraction_leaf: float
    n_jobs: int | None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on X, samples x features. If fitting fails, the model stays as it was."""
        table = as_table(X)
        classes, codes = learn_classes(y, table.rows)
        weights = row_weights(sample_weight, self.class_weight, codes, classes)

        least_leaf = checked.min_weight_fraction_leaf(self.min_weight_fraction_leaf)

        def train(large: Collection[int]) -> tuple[Forest, Features]:
            def check_spans(spans: list[float]) -> None:
                if positions := features.too_large(table, spans):
                    raise _LargeCategories(*positions)

            features = Features.learned(table, self.categorical_features, large)
            matrix, flags = features.matrix(table), features.categorical
            problem = Problem(matrix, flags, codes, len(classes), weights, check_spans, least_leaf)
            return self._train(problem), features

        try:
            forest, features = train(())
        except _LargeCategories as found:  # so rare that no fit should pay a scan to foresee it
            forest, features = train(found.args)
        self._warn_about(forest)
        target = getattr(y, "name", None)
        self._restore(forest, features, classes, target if isinstance(target, str) else "class")
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Each sample's label: the first maximum of `predict_proba`."""
        samples = self._samples(X)
        return self.classes_.take(self._forest.classes(samples, checked.n_jobs(self.n_jobs)))

    def predict_proba(self, X: Any) -> Floats:
        """Samples x classes probabilities, in the order of `classes_`."""
        samples = self._samples(X)
        return self._forest.probabilities(samples, checked.n_jobs(self.n_jobs))

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def decision_function(self, X: Any) -> Floats:
        """A score for each class; with two classes, the second's score minus the first's."""
        return self._decisions(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The weighted share of samples predicted correctly."""
        samples = self._samples(X)
        predicted = self._forest.classes(samples, checked.n_jobs(self.n_jobs))
        codes = class_codes(y, len(predicted), self.classes_)
        return _accuracy(predicted == codes, sample_weight)

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the drop in impurity; all zero if nothing was split."""
        return self._fitted_forest().importances()

    @property
    def is_categorical_(self) -> NDArray[np.bool_]:
        """For each feature, whether it was taken as categories."""
        self._fitted_forest()
        return np.array(self._features.categorical)

    @abstractmethod
    def graph(self, title: str = "") -> list[str]:
        """The model as the lines of one DOT graph."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `platform_plugins.load` opens."""
        forest, features, parameters = self._fitted_forest(), self._features, self.get_params()
        chosen = self.categorical_features
        if isinstance(chosen, Iterable) and not isinstance(chosen, str | tuple):
            parameters["categorical_features"] = list(chosen)  # perhaps an array or an Index
        saved = SavedModel(
            face="scikit-learn",
            model=model_name(self, "scikit-learn"),
            hyperparameters=parameters,
            forest=forest,
            features=list(map(features.name, range(self.n_features_in_))),
            named=features.names is not None,
            categorical=features.categorical,
            categories={place: known.values for place, known in features.vocabularies.items()},
            target=self._target,
            classes=self.classes_,
        )
        write(path, saved)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @abstractmethod
    def _train(self, problem: Problem) -> Forest: ...

    def _warn_about(self, forest: Forest) -> None:
        """Tell the user if training gave a useless model."""

    def _decisions(self, scores: Floats) -> Floats:
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _restore(
        self, forest: Forest, features: Features, classes: NDArray[Any], target: str
    ) -> None:
        """Become fitted."""
        self._forest, self._features, self._target = forest, features, target
        self.classes_, self.n_classes_ = classes, len(classes)
        self.n_features_in_ = len(features.categorical)
        if features.names is None:
            self.__dict__.pop("feature_names_in_", None)
        else:
            self.feature_names_in_ = np.array(features.names, dtype=object)

    def _restore_saved(self, saved: SavedModel) -> None:
        vocabularies = {place: Vocabulary(values) for place, values in saved.categories.items()}
        features = Features(
            saved.features if saved.named else None, saved.categorical, vocabularies
        )
        self._restore(saved.forest, features, saved.classes, saved.target)

    def _fitted_forest(self) -> Forest:
        if not hasattr(self, "_forest"):
            check_is_fitted(self, "_forest")
        return self._forest

    def _samples(self, X: Any) -> Numbers:
        """X as the forest reads it."""
        self._fitted_forest()
        table = as_table(X)
        if table.names != self._features.names or len(table.columns) != self.n_features_in_:
            # Too slow for every call, but it warns or refuses in scikit-learn's own words.
            validate_data(self, X, reset=False, skip_check_array=True)
        return self._features.matrix(table)

    def _inspect(self, X: Any, y: Any, weights: Any) -> tuple[Forest, Problem]:
        """The fitted forest, and rows laid out as for `fit` in the engine's form."""
        samples = self._samples(X)
        codes = class_codes(y, samples.shape[1], self.classes_)
        if not len(codes):
            raise InputError("X has no samples")
        if codes.max() == self.n_classes_:
            raise InputError(f"y's label in sample {codes.argmax()} is none of the model's classes")
        weights = row_weights(weights, self.class_weight, codes, self.classes_)
        flags = self._features.categorical
        return self._forest, Problem(samples, flags, codes, self.n_classes_, weights)

    def _names(self) -> Names:
        self._fitted_forest()
        names = list(map(self._features.name, range(self.n_features_in_)))
        categories = {
            names[position]: list(map(str, vocabulary.values))
            for position, vocabulary in self._features.vocabularies.items()
        }
        return Names(names, self._target, list(map(str, self.classes_)), categories)


class BoostedClassifier(ForestClassifier):
    @property
    def estimator_weights_(self) -> Floats:
        """Each kept tree's vote, alpha."""
        return self._fitted_forest().alphas.copy()

    @property
    def estimator_errors_(self) -> Floats:
        """Each kept tree's weighted error in its own round."""
        return self._fitted_forest().errors.copy()

    @property
    def stop_reason_(self) -> str | None:
        """Why boosting ended early, if it did."""
        return stop_note(self._fitted_forest())

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """`predict_proba` after each kept round."""
        samples = self._samples(X)
        return self._forest.staged_probabilities(samples, checked.n_jobs(self.n_jobs))

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        samples = self._samples(X)
        stages = self._forest.staged_classes(samples, checked.n_jobs(self.n_jobs))
        return (self.classes_.take(stage) for stage in stages)

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        return (self._decisions(stage) for stage in self.staged_predict_proba(X))

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        samples = self._samples(X)
        codes = class_codes(y, samples.shape[1], self.classes_)
        stages = self._forest.staged_classes(samples, checked.n_jobs(self.n_jobs))
        return (_accuracy(stage == codes, sample_weight) for stage in stages)

    def graph(self, title: str = "") -> list[str]:
        return forest_graph(self._fitted_forest(), self._names(), title)

    def _warn_about(self, forest: Forest) -> None:
        if learned_nothing(forest):
            warnings.warn(str(stop_note(forest)), ConvergenceWarning, stacklevel=3)


def _accuracy(correct: NDArray[np.bool_], sample_weight: Any) -> float:
    if not len(correct):
        raise InputError("X has no samples to score")
    weights = None if sample_weight is None else as_weights(sample_weight, len(correct))
    return float(np.average(correct, weights=weights))
