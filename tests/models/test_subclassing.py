"""What `Classifier` and `Ensemble` give a model that writes only training and probabilities."""

import numpy as np
import pytest

from platform_plugins import Classifier, Ensemble, InputError
from tests.models.fitting import arguments, fit


class Prior(Classifier):
    def buildModel(self, weights):
        self.addNodes()
        self.network[self.className] = list(self.features)

    def trainModel(self, weights, smoothing):
        self.shares = np.bincount(self.data.y, weights, len(self.states[self.className]))

    def computeProbabilities(self, X):
        return np.tile(self.shares, (X.shape[1], 1))


class Committee(Ensemble):
    """One member for each of two weightings of two rows."""

    def __init__(self, significances=(3, 1), predict_voting=False):
        self.significances, self.predict_voting = significances, predict_voting

    def trainModel(self, weights, smoothing):
        given = self.data.X, self.data.y, self.features, self.className, self.states
        self.models = [Prior().fit(*given, weights=weights) for weights in ([4, 1], [2, 3])]
        self.significanceModels = self.significances


X, Y = [[0, 1], [5, 5]], [0, 1]


def test_a_classifier_is_described_by_its_network():
    model = fit(Prior(), X, Y, categorical=True, weights=[1e308, 1.5e308])
    assert model.predict_proba(X) == pytest.approx(np.array([[0.4, 0.6]] * 2))
    assert (model.predict(X).tolist(), model.score(X, Y)) == ([1, 1], 0.5)
    assert (model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()) == (
        3,
        2,
        5,
    )
    assert model.getModel() == {"f0": [], "f1": [], "class": ["f0", "f1"]}
    assert model.topological_order()[0] == "class"
    assert model.show()[-1] == "class -> f0, f1"
    assert model.getValidHyperparameters() == []


def test_a_classifier_never_sees_a_value_outside_the_states():
    with pytest.raises(InputError, match="'f1' holds 6 in sample 1"):
        Prior().fit(**arguments(X, Y, categorical=True) | {"X": [[0, 1], [5, 6]]})


@pytest.mark.parametrize(
    ("significances", "voting", "share"),
    [((3, 1), False, 0.7), ((3, 1), True, 0.75), ((0, 0), True, 0.5)],
)
def test_an_ensemble_averages_or_votes(significances, voting, share):
    model = fit(Committee(significances, voting), X, Y, categorical=True)
    assert model.predict_proba(X)[0] == pytest.approx([share, 1 - share])
    assert (model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()) == (
        6,
        4,
        10,
    )
    assert model.show()[0] == f"Prior 1, weight {significances[0]}"
