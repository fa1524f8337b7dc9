"""What all our models on the platform's face share: a `FittedModel` of features x samples."""

import os
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from platform_plugins.arrays import Data, Floats, Numbers, like
from platform_plugins.core.fitted import FittedModel, pose
from platform_plugins.core.forest import Forest
from platform_plugins.core.recipes import Recipe
from platform_plugins.core.settings import Settings
from platform_plugins.core.shapley import shap_values
from platform_plugins.core.training import Encoded, Problem
from platform_plugins.errors import DataWarning
from platform_plugins.export import to_onnx
from platform_plugins.interfaces import Classifier, Smoothing, TrainingData
from platform_plugins.schema.checks import doubts
from platform_plugins.schema.columns import Table
from platform_plugins.schema.schema import Schema

if TYPE_CHECKING:
    from onnx import ModelProto


class ForestModel(Recipe, Classifier):
    """The platform's three counts are here nodes, leaves and depth, summed over the trees."""

    _model: FittedModel
    _weighs_classes = True

    def __post_init__(self) -> None:
        self.__dict__.update(self._checked()[1])

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        rows, settings = self.data, self._settings()
        schema = Schema.of_states(rows.features, rows.className, rows.states)
        data = Encoded(pose(schema, settings, rows.X, rows.y, rows.given_weights), settings)
        rows.check_categories(data.spans)
        self._learn(schema, data, settings, smoothing)

    def computeProbabilities(self, X: Numbers) -> Floats:
        return self._model.voters.probabilities(X, self.n_jobs)

    def getModel(self) -> Any:
        """The `Forest`, or the `Committee` of a boosted base model."""
        return self._fitted().voters

    def getFeatureImportances(self) -> Floats:
        """Each feature's share of the drop in impurity; all zero if nothing was split."""
        return self._fitted().forest.importances()

    def getNumberOfNodes(self) -> int:
        return self._sizes()[0] if self.fitted else 0

    def getNumberOfEdges(self) -> int:
        return self._sizes()[1] if self.fitted else 0

    def getNumberOfStates(self) -> int:
        return self._sizes()[2] if self.fitted else 0

    def shap_values(self, X: Data) -> Data:
        """Samples x (features + 1) x classes Shapley values, with the base value last."""
        return like(X, shap_values(self._fitted().forest, self._checked_samples(X), self.n_jobs))

    def to_onnx(self) -> "ModelProto":
        """A model that runs without this package. Its input is samples x features."""
        return to_onnx(self._fitted())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `platform_plugins.load` opens."""
        from platform_plugins.storage.model_file import save  # too heavy for every import

        save(path, self, "platform", self.getHyperparameters())

    def _admit(self, data: TrainingData) -> Floats:
        """Encoding checks the values as it reads them, and equal weights need no memory."""
        for doubt in doubts(Table(data.X, len(data.y), data.features), data.y):
            warnings.warn(doubt, DataWarning, stacklevel=3)
        if data.given_weights is not None:
            return data.weights
        rows = len(data.y)
        return np.ndarray(rows, np.float64, np.float64(1 / rows).data, strides=(0,))

    def _learn(
        self, schema: Schema, data: Encoded, settings: Settings, smoothing: Smoothing
    ) -> None:
        forest = self._smoothed(self.grow(data, settings), data.problem, smoothing)
        self._adopt(FittedModel(schema, forest, settings, data.gaps))

    def _sizes(self) -> tuple[int, int, int]:
        return self._model.forest.sizes()

    def _smoothed(self, forest: Forest, problem: Problem, smoothing: Smoothing) -> Forest:
        """Smoothing never changes a tree's prediction, so it has no effect on boosting."""
        return forest

    def _compute_classes(self, X: Numbers) -> Numbers:
        return self._model.voters.classes(X, self.n_jobs)

    def _fitted(self) -> FittedModel:
        self._require_fitted()
        return self._model

    def _problem(self, X: Data, y: Data | None, weights: Data | None) -> Problem:
        """Rows laid out as for `fit`, in the engine's form."""
        fitted = self._fitted()
        rows = TrainingData.checked(X, y, self.features, self.className, self.states, weights)
        return pose(fitted.schema, fitted.settings, rows.X, rows.y, rows.given_weights)

    def _repr_html_(self) -> str | None:
        from platform_plugins.pages.trees import for_a_notebook

        return for_a_notebook(self._model if self.fitted else None) or None

    def _adopt(self, fitted: FittedModel) -> None:
        """Become fitted, with whatever follows from it."""
        schema = fitted.schema
        self.features, self.className, self.states = schema.features, schema.target, schema.states
        self._model, self.network, self.fitted = fitted, {}, True
