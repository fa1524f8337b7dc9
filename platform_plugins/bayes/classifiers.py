"""The classifiers that are one network each."""

from abc import abstractmethod
from numbers import Real
from typing import Self

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.bayes import structure
from platform_plugins.bayes.network import Network
from platform_plugins.bayes.sample import Positions, Sample
from platform_plugins.core.hyperparameters import whole_number
from platform_plugins.errors import InputError
from platform_plugins.interfaces import Classifier, Smoothing


class NetworkClassifier(Classifier):
    @abstractmethod
    def _choose_parents(self, sample: Sample) -> Positions: ...

    def trainModel(self, weights: Floats, smoothing: Smoothing) -> None:
        self._learn(Sample.of(self.data), smoothing)

    def computeProbabilities(self, X: Numbers) -> Floats:
        return self.learned.posterior(self.learned.states.codes(X))

    def dump_cpt(self) -> str:
        self._require_fitted()
        lines = self.learned.table_lines(self.features, self.className)
        return "".join(f"{line}\n" for line in lines)

    def _learn(self, sample: Sample, smoothing: Smoothing) -> None:
        self.learned = Network(sample, self._choose_parents(sample), smoothing)
        self.network = {self.className: list(self.features)} | {name: [] for name in self.features}
        for child, parents in zip(self.features, self.learned.parents(), strict=True):
            for parent in parents:
                self.network[self.features[parent]].append(child)


class TAN(NetworkClassifier):
    """Tree-augmented naive Bayes, rooted at feature `parent`, or at the most relevant if -1."""

    def __init__(self, parent: int = -1) -> None:
        self.parent = whole_number("parent", parent, least=-1)

    def _choose_parents(self, sample: Sample) -> Positions:
        if self.parent >= len(self.features):
            raise InputError(
                f"parent is {self.parent}, but the features are 0 to {len(self.features) - 1}"
            )
        root = structure.by_relevance(sample)[0] if self.parent == -1 else self.parent
        return structure.spanning_tree(sample, root)


class KDB(NetworkClassifier):
    """Each feature has up to `k` others as parents, which share over `theta` nats with it."""

    def __init__(self, k: int = 2, theta: float = 0.03) -> None:
        self.k = whole_number("k", k, least=0)
        if isinstance(theta, bool) or not isinstance(theta, Real) or not abs(theta) < float("inf"):
            raise InputError(f"theta must be a finite number, not {theta!r}")
        self.theta: float = float(theta)

    def _choose_parents(self, sample: Sample) -> Positions:
        return structure.k_dependence(sample, self.k, self.theta)


class SPODE(NetworkClassifier):
    """The ensembles' member, in which feature `parent` is the parent of all the others."""

    def __init__(self, parent: int = 0) -> None:
        self.parent = parent

    def fit_within(self, ensemble: Classifier, sample: Sample, smoothing: Smoothing) -> Self:
        """`fit`, on data that the ensemble has checked and coded once for all its members."""
        self.features, self.className = ensemble.features, ensemble.className
        self.states, self.fitted = ensemble.states, True
        self._learn(sample, smoothing)
        return self

    def _choose_parents(self, sample: Sample) -> Positions:
        return structure.super_parent(sample, self.parent)
