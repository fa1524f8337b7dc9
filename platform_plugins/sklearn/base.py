"""What the estimators share: a `FittedModel` of samples x features."""

import os
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from platform_plugins.arrays import Floats, Labels, Numbers, accuracy
from platform_plugins.core.describing import forest_graph, learned_nothing, stop_note
from platform_plugins.core.fitted import FittedModel, pose
from platform_plugins.core.names import Names
from platform_plugins.core.recipes import Recipe
from platform_plugins.core.settings import Settings, checked
from platform_plugins.core.shapley import shap_values
from platform_plugins.core.training import Encoded, Problem
from platform_plugins.errors import DataWarning, InputError
from platform_plugins.export import to_onnx
from platform_plugins.schema.checks import doubts
from platform_plugins.schema.columns import Table, as_coded
from platform_plugins.schema.frames import as_table, interpreted
from platform_plugins.schema.schema import Schema
from platform_plugins.sklearn.labels import check_classes, read_labels, read_weights
from platform_plugins.storage.model_file import save

if TYPE_CHECKING:
    from onnx import ModelProto


@dataclass(eq=False, repr=False, kw_only=True)
class ForestClassifier(Recipe, ClassifierMixin, BaseEstimator, ABC):
    categorical_features: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train on X, samples x features. If fitting fails, the model stays as it was."""
        settings = self._settings()
        schema, data = self._encode(as_table(X), y, sample_weight, settings)
        return self._learn(schema, data, settings)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each sample's label: the first maximum of `predict_proba`."""
        codes = self._fitted().voters.classes(*self._samples(X))
        return self.classes_.take(codes)

    def predict_proba(self, X: Any) -> Floats:
        """Samples x classes probabilities, in the order of `classes_`."""
        return self._fitted().voters.probabilities(*self._samples(X))

    def predict_log_proba(self, X: Any) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    def decision_function(self, X: Any) -> Floats:
        """A score for each class; with two classes, the second's score minus the first's."""
        return self._decisions(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The weighted share of samples predicted correctly."""
        predicted = self._fitted().voters.classes(*self._samples(X))
        codes = self._codes(y, len(predicted))
        return accuracy(predicted == codes, read_weights(sample_weight, len(codes)))

    @property
    def feature_importances_(self) -> Floats:
        """Each feature's share of the drop in impurity; all zero if nothing was split."""
        return self._fitted().forest.importances()

    @property
    def is_categorical_(self) -> NDArray[np.bool_]:
        """For each feature, whether it was taken as categories."""
        return np.array(self._fitted().schema.categorical)

    @abstractmethod
    def graph(self, title: str = "") -> list[str]:
        """The model as the lines of one DOT graph."""

    def shap_values(self, X: Any) -> Floats:
        """Samples x (features + 1) x classes Shapley values, with the base value last."""
        return shap_values(self._fitted().forest, *self._samples(X))

    def to_onnx(self) -> "ModelProto":
        """A model that runs without this package."""
        return to_onnx(self._fitted())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `platform_plugins.load` opens."""
        fitted, parameters = self._fitted(), self._saved_parameters()
        chosen = parameters["categorical_features"]
        if hasattr(parameters["random_state"], "random"):  # a generator, whose draw is what counted
            parameters["random_state"] = fitted.settings.random_state
        if isinstance(chosen, Iterable) and not isinstance(chosen, str | tuple):
            parameters["categorical_features"] = list(chosen)  # perhaps an array or an Index
        save(path, self, "scikit-learn", parameters)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _saved_parameters(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def _learn_schema(self, table: Table, y: Any) -> tuple[Schema, Labels]:
        if 0 in (shape := (table.rows, table.width)):
            what = "feature" if table.rows else "sample"
            raise InputError(f"X has 0 {what}(s) (shape={shape}) while a minimum of 1 is required.")
        labels, label_type = read_labels(y, table.rows)
        check_classes(labels)
        target = name if isinstance(name := getattr(y, "name", None), str) else "class"
        return Schema.learn(table, labels, target, self.categorical_features, label_type)

    def _encode(
        self, table: Table, y: Any, sample_weight: Any, settings: Settings
    ) -> tuple[Schema, Encoded]:
        table = interpreted(table, self.categorical_features)
        schema, codes = self._learn_schema(table, y)
        for doubt in doubts(table, codes):
            warnings.warn(doubt, DataWarning, stacklevel=3)
        weights = read_weights(sample_weight, table.rows)
        data = Encoded(pose(schema, settings, schema.encode(table), codes, weights), settings)
        # So rare that no fit should pay a scan to foresee it.
        if merged := schema.merged_categories(table, data.spans):
            columns = [as_coded(c) if p in merged else c for p, c in enumerate(table.columns)]
            return self._encode(replace(table, columns=columns), y, sample_weight, settings)
        return schema, data

    def _learn(self, schema: Schema, data: Encoded, settings: Settings) -> Self:
        return self._accept(FittedModel(schema, self.grow(data, settings), settings, data.gaps))

    def _accept(self, fitted: FittedModel) -> Self:
        if isinstance(self, BoostedClassifier) and learned_nothing(fitted.voters):
            warnings.warn(str(stop_note(fitted.voters)), ConvergenceWarning, stacklevel=4)
        self._adopt(fitted)
        return self

    def _adopt(self, fitted: FittedModel) -> None:
        """Become fitted."""
        self._model, schema = fitted, fitted.schema
        self.classes_, self.n_classes_ = schema.classes, len(schema.classes)
        self.n_features_in_ = len(schema.categorical)
        is_plain = not (schema.names or schema.vocabularies or schema.dates)
        self._plain_row = (self.n_features_in_,) if is_plain else None
        self.__dict__.pop("feature_names_in_", None)
        if schema.names is not None:
            self.feature_names_in_ = np.array(schema.names, dtype=object)

    def _fitted(self) -> FittedModel:
        if not hasattr(self, "_model"):
            check_is_fitted(self, "_model")
        return self._model

    def _samples(self, X: Any) -> tuple[Numbers, int | None]:
        """X as the forest reads it, and the threads to read it with."""
        n_jobs = checked("n_jobs", self.n_jobs)
        # Making a table of one row would take as long as predicting it.
        if type(X) is np.ndarray and X.shape[1:] == self._plain_row and X.dtype.kind in "biuf":
            return X.T, n_jobs
        table = self._matching(as_table(X, self._model.unread))
        return self._model.schema.encode(table), n_jobs

    def _matching(self, table: Table) -> Table:
        schema = self._model.schema
        if table.names != schema.names or table.width != self.n_features_in_:
            import pandas as pd

            # scikit-learn warns or refuses in its own words, if it knows the kind of frame.
            header = pd.DataFrame(np.empty((0, table.width)), columns=table.names)
            validate_data(self, header, reset=False, skip_check_array=True)
        return table

    def _codes(self, y: Any, rows: int) -> Labels:
        """Each row's position among the classes, or their count for any other label."""
        codes = self._model.schema.class_vocabulary.codes(read_labels(y, rows)[0], "y")
        return codes.astype(np.int32)

    def _problem(self, X: Any, y: Any, weights: Any) -> Problem:
        """Rows laid out as for `fit`, in the engine's form."""
        fitted, (samples, _) = self._fitted(), self._samples(X)
        codes = self._codes(y, samples.shape[1])
        if not len(codes):
            raise InputError("X has no samples")
        if codes.max() == self.n_classes_:
            raise InputError(f"y's label in sample {codes.argmax()} is none of the model's classes")
        return pose(
            fitted.schema, fitted.settings, samples, codes, read_weights(weights, len(codes))
        )

    def _decisions(self, scores: Floats) -> Floats:
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def _html_repr(self) -> str:
        """In a notebook, the trees go under scikit-learn's own box of parameters."""
        from platform_plugins.pages.trees import for_a_notebook

        return str(super()._html_repr()) + for_a_notebook(getattr(self, "_model", None))


class BoostedClassifier(ForestClassifier):
    @property
    def estimator_weights_(self) -> Floats:
        """Each kept tree's vote, alpha."""
        return self._fitted().voters.alphas.copy()

    @property
    def estimator_errors_(self) -> Floats:
        """Each kept tree's weighted error in its own round."""
        return self._fitted().voters.errors.copy()

    @property
    def stop_reason_(self) -> str | None:
        """Why boosting ended early, if it did."""
        return stop_note(self._fitted().voters)

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        """`predict_proba` after each kept round."""
        return self._fitted().voters.staged_probabilities(*self._samples(X))

    def staged_predict(self, X: Any) -> Iterator[NDArray[Any]]:
        stages = self._fitted().voters.staged_classes(*self._samples(X))
        return (self.classes_.take(stage) for stage in stages)

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        return (self._decisions(stage) for stage in self.staged_predict_proba(X))

    def staged_score(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[float]:
        forest, (samples, n_jobs) = self._fitted().voters, self._samples(X)
        codes, stages = self._codes(y, samples.shape[1]), forest.staged_classes(samples, n_jobs)
        weights = read_weights(sample_weight, len(codes))
        return (accuracy(stage == codes, weights) for stage in stages)

    def graph(self, title: str = "") -> list[str]:
        return forest_graph(self._fitted().forest, Names.of(self._model), title)
