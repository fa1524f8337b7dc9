"""What all our models on the platform's face share: they are a `Forest` from the core."""

import os

import numpy as np

from platform_plugins.arrays import Data, Floats, Numbers
from platform_plugins.core.describing import Names
from platform_plugins.core.forest import Forest
from platform_plugins.core.training import Problem
from platform_plugins.interfaces import Classifier, TrainingData
from platform_plugins.storage.saved_model import SavedModel, model_name


class ForestModel(Classifier):
    """The platform's three counts are here nodes, leaves and depth, summed over the trees."""

    n_jobs: int | None
    _forest: Forest

    def computeProbabilities(self, X: Numbers) -> Floats:
        return self._forest.probabilities(X, self.n_jobs)

    def getModel(self) -> Forest:
        self._require_fitted()
        return self._forest

    def getFeatureImportances(self) -> Floats:
        """Each feature's share of the drop in impurity; all zero if nothing was split."""
        return self.getModel().importances()

    def getNumberOfNodes(self) -> int:
        return self._forest.sizes()[0] if self.fitted else 0

    def getNumberOfEdges(self) -> int:
        return self._forest.sizes()[1] if self.fitted else 0

    def getNumberOfStates(self) -> int:
        return self._forest.sizes()[2] if self.fitted else 0

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `platform_plugins.load` opens."""
        from platform_plugins.storage.model_file import write  # too heavy for every import

        forest, states = self.getModel(), [self.states[name] for name in self.features]
        saved = SavedModel(
            face="platform",
            model=model_name(self, "platform"),
            hyperparameters=self.getHyperparameters(),
            forest=forest,
            features=self.features,
            named=True,
            categorical=list(map(bool, states)),
            categories={position: codes for position, codes in enumerate(states) if codes},
            target=self.className,
            classes=np.arange(len(forest.trained)),
        )
        write(path, saved)

    def _admit(self, data: TrainingData) -> Floats:
        """Encoding checks the values as it reads them, and equal weights need no memory."""
        if data.given_weights is not None:
            return data.weights
        rows = len(data.y)
        return np.ndarray(rows, np.float64, np.float64(1 / rows).data, strides=(0,))

    def _compute_classes(self, X: Numbers) -> Numbers:
        return self._forest.classes(X, self.n_jobs)

    def _problem(self) -> Problem:
        return _problem_of(self.data)

    def _inspect(self, X: Data, y: Data | None, weights: Data | None) -> tuple[Forest, Problem]:
        """The fitted forest, and rows laid out as for `fit` in the engine's form."""
        forest = self.getModel()
        data = TrainingData.checked(X, y, self.features, self.className, self.states, weights)
        return forest, _problem_of(data)

    def _names(self) -> Names:
        return Names(self.features, self.className)

    def _adopt(self, forest: Forest) -> None:
        """Take on a trained forest, with whatever follows from it."""
        self._forest = forest

    def _restore(
        self, forest: Forest, features: list[str], className: str, states: dict[str, list[int]]
    ) -> None:
        """Become fitted without training."""
        self.features, self.className, self.states = features, className, states
        self.network = {}
        self._adopt(forest)
        self.fitted = True

    def _restore_saved(self, saved: SavedModel) -> None:
        states = {name: saved.categories.get(i, []) for i, name in enumerate(saved.features)}
        states[saved.target] = saved.classes.tolist()
        self._restore(saved.forest, saved.features, saved.target, states)


def _problem_of(data: TrainingData) -> Problem:
    return Problem(
        data.X,
        [bool(data.states[name]) for name in data.features],
        data.y,
        len(data.states[data.className]),
        data.given_weights,
        data.check_categories,
    )
