"""The platform's ensemble interface."""

from collections.abc import Sequence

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
        members = zip(self.models, self.significanceModels, strict=True)
        if self.predict_voting:
            ballot = Ballot(X.shape[1], every_class)
            for model, significance in members:
                ballot.add(model.predict(X), significance)
            return ballot.shares()
        votes = np.zeros((X.shape[1], len(every_class)))
        for model, significance in members:
            votes += significance * model.predict_proba(X)
        return share_out(votes, sum(self.significanceModels), every_class)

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

    def _member_headings(self) -> list[str]:
        members = zip(self.models, self.significanceModels, strict=True)
        return [
            f"{type(model).__name__} {number}, weight {significance:.4g}"
            for number, (model, significance) in enumerate(members, 1)
        ]
