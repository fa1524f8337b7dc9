"""What the boosted ensembles on the platform's face share."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

from platform_plugins.arrays import Data, like
from platform_plugins.core.describing import forest_graph, learned_nothing
from platform_plugins.core.forest import Forest
from platform_plugins.interfaces import Ensemble, Status
from platform_plugins.models.decision_tree import DecisionTree
from platform_plugins.models.forest_model import ForestModel


class BoostedModel(ForestModel, Ensemble):
    predict_voting = True

    @property
    def models(self) -> list[DecisionTree]:  # type: ignore[override]
        """The members, made when first asked for."""
        return self._members if self.fitted else []

    @property
    def significanceModels(self) -> list[float]:  # type: ignore[override]
        return self.getEstimatorWeights()

    def getEstimatorWeights(self) -> list[float]:
        """Each kept tree's vote, alpha."""
        return list(self._forest.alphas.tolist()) if self.fitted else []

    def getTrainingErrors(self) -> list[float]:
        """Each kept tree's weighted error in its own round."""
        return list(self._forest.errors.tolist()) if self.fitted else []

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
        return forest_graph(self.getModel(), self._names(), title)

    @abstractmethod
    def _new_member(self) -> DecisionTree:
        """An unfitted tree with the members' settings."""

    def _adopt(self, forest: Forest) -> None:
        super()._adopt(forest)
        self.status = Status.WARNING if learned_nothing(forest) else Status.NORMAL
        vars(self).pop("_members", None)

    @cached_property
    def _members(self) -> list[DecisionTree]:
        members = []
        for index in range(len(self._forest.trees)):
            member = self._new_member()
            member._restore(self._forest.member(index), self.features, self.className, self.states)
            members.append(member)
        return members
