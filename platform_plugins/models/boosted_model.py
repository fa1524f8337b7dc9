"""What the boosted ensembles on the platform's face share."""

from collections.abc import Iterator

from platform_plugins.arrays import Data, like
from platform_plugins.core.describing import forest_graph, learned_nothing, stop_note
from platform_plugins.core.names import Names
from platform_plugins.interfaces import Classifier, Ensemble, Status
from platform_plugins.models.decision_tree import DecisionTree
from platform_plugins.models.forest_model import ForestModel


class BoostedModel(ForestModel, Ensemble):
    predict_voting = True

    @property
    def models(self) -> list[Classifier]:  # type: ignore[override]
        return DecisionTree.members_of(self._model) if self.fitted else []

    @property
    def significanceModels(self) -> list[float]:  # type: ignore[override]
        return self.getEstimatorWeights()

    def getEstimatorWeights(self) -> list[float]:
        """Each kept tree's vote, alpha."""
        return list(self.getModel().alphas.tolist()) if self.fitted else []

    def getTrainingErrors(self) -> list[float]:
        """Each kept tree's weighted error in its own round."""
        return list(self.getModel().errors.tolist()) if self.fitted else []

    def staged_predict_proba(self, X: Data) -> Iterator[Data]:
        """`predict_proba` after each kept round."""
        stages = self.getModel().staged_probabilities(self._checked_samples(X), self.n_jobs)
        return (like(X, probabilities) for probabilities in stages)

    def staged_predict(self, X: Data) -> Iterator[Data]:
        stages = self.getModel().staged_classes(self._checked_samples(X), self.n_jobs)
        return (like(X, classes) for classes in stages)

    def staged_score(self, X: Data, y: Data) -> Iterator[float]:
        stages = self.staged_predict(self._checked_samples(X))
        return (self._accuracy(predicted, y) for predicted in stages)

    def graph(self, title: str = "") -> list[str]:
        return forest_graph(self.getModel(), Names.of(self._model), title)

    def getStatus(self) -> Status:
        return Status.WARNING if self.fitted and learned_nothing(self.getModel()) else self.status

    def getNotes(self) -> list[str]:
        return [*self._findings(), *self.notes] if self.fitted else []

    def usesSmoothing(self) -> bool:
        return False

    def _findings(self) -> list[str]:
        return list(filter(None, [stop_note(self.getModel())]))
