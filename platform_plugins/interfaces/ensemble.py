"""The platform's ensemble interface."""

from collections.abc import Iterator, Sequence

import numpy as np

from platform_plugins.arrays import Floats, Numbers
from platform_plugins.core.ballot import Ballot, share_out
from platform_plugins.dot import quote
from platform_plugins.interfaces.classifier import Classifier


class Ensemble(Classifier):
    """A classifier made of weighted members.

    A subclass writes `trainModel`, which sets `models` and `significanceModels`. The members'
    probabilities are averaged, or their predictions counted if `predict_voting` is set.
    """

    models: Sequence[Classifier] = ()
    significanceModels: Sequence[float] = ()
    predict_voting = False

    def computeProbabilities(self, X: Numbers) -> Floats:
        every_class = np.ones(self.getClassNumStates(), np.bool_)
        weights = self.significanceModels
        if self.predict_voting:
            ballot = Ballot(X.shape[1], every_class)
            for model, weight in zip(self.models, weights, strict=True):
                ballot.add(model.predict(X), weight)
            return ballot.shares()
        votes = np.zeros((X.shape[1], len(every_class)))
        for probabilities, weight in zip(self._member_probabilities(X), weights, strict=True):
            votes += weight * probabilities
        return share_out(votes, sum(weights), every_class)

    def getNumberOfNodes(self) -> int:
        return sum(model.getNumberOfNodes() for model in self.models)

    def getNumberOfEdges(self) -> int:
        return sum(model.getNumberOfEdges() for model in self.models)

    def getNumberOfStates(self) -> int:
        return sum(model.getNumberOfStates() for model in self.models)

    def show(self) -> list[str]:
        self._require_fitted()
        lines = []
        for heading, model in zip(self._member_headings(), self.models, strict=True):
            lines += [heading, *(f"  {line}" for line in model.show())]
        return lines

    def graph(self, title: str = "") -> list[str]:
        self._require_fitted()
        lines = ["digraph {", f"label={quote(title)}; labelloc=t; rankdir=LR; vote;"]
        for number, heading in enumerate(self._member_headings()):
            lines.append(f"m{number} [shape=box, label={quote(heading)}]; m{number} -> vote;")
        return [*lines, "}"]

    def dump_cpt(self) -> str:
        self._require_fitted()
        return "".join(model.dump_cpt() for model in self.models)

    def _member_probabilities(self, X: Numbers) -> Iterator[Floats]:
        return (model.predict_proba(X) for model in self.models)

    def _member_headings(self) -> list[str]:
        members = zip(self.models, self.significanceModels, strict=True)
        return [
            f"{type(model).__name__} {number}, weight {significance:.4g}"
            for number, (model, significance) in enumerate(members, 1)
        ]
