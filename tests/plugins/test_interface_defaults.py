"""What `Classifier` and `Ensemble` give an author who writes only training and probabilities."""

import numpy as np
import pytest

from platform_plugins import Classifier, Ensemble, InputError, NotFittedError, Smoothing, Status
from platform_plugins.contract import Verdict, check
from tests.plugins.authoring import Centroids

X = np.array([[0, 0, 1, 2], [0, 1, 1, 1]])
Y = np.array([0, 0, 1, 1])
SCHEMA = (["a", "b"], "class", {"a": [0, 1, 2], "b": [0, 1], "class": [0, 1, 2]})


class Constant(Classifier):
    def __init__(self, shares=(0.5, 0.5, 0.0)):
        self.shares = shares

    def trainModel(self, weights, smoothing):
        pass

    def computeProbabilities(self, X):
        return np.tile(self.shares, (X.shape[1], 1))


class Committee(Ensemble):
    def __init__(self, members, significances, voting=False):
        self.members, self.significances, self.voting = members, significances, voting

    def trainModel(self, weights, smoothing):
        data = self.data
        self.models = [
            make().fit(data.X, data.y, data.features, data.className, data.states, weights=weights)
            for make in self.members
        ]
        self.significanceModels, self.predict_voting = self.significances, self.voting


def test_the_hooks_run_in_order_with_normalised_weights():
    calls = []

    class Recording(Constant):
        def buildModel(self, weights):
            calls.append(("build", weights.tolist(), self.data.y.tolist()))

        def trainModel(self, weights, smoothing):
            calls.append(("train", weights.tolist(), smoothing))

    Recording().fit(np.vstack([X, Y]), None, *SCHEMA, Smoothing.CESTNIK, [1, 1, 2, 4])
    shares = [0.125, 0.125, 0.25, 0.5]
    assert calls == [("build", shares, Y.tolist()), ("train", shares, Smoothing.CESTNIK)]


def test_a_minimal_model_answers_the_whole_interface():
    model = Constant().fit(X, Y, *SCHEMA)
    assert model.predict(X).tolist() == [0, 0, 0, 0]
    assert model.score(X, Y) == 0.5
    assert (model.getNumberOfNodes(), model.getClassNumStates()) == (0, 3)
    assert (model.getStatus(), model.getNotes(), model.dump_cpt()) == (Status.NORMAL, [], "")


def test_a_network_gives_the_counts_and_the_descriptions():
    model = Centroids().fit(X, Y, *SCHEMA)
    counts = model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()
    assert counts == (3, 2, 8)
    assert model.topological_order()[0] == "class"
    assert "class -> a, b" in model.show()
    assert '"class" -> "a";' in model.graph()


@pytest.mark.parametrize("method", ["show", "graph", "topological_order", "dump_cpt", "getModel"])
@pytest.mark.parametrize("model", [Centroids(), Committee([Centroids], [1])])
def test_an_unfitted_model_says_so(model, method):
    with pytest.raises(NotFittedError, match="Classifier has not been fitted"):
        getattr(model, method)()


def test_a_failed_fit_leaves_the_last_model_in_place():
    class Fragile(Centroids):
        def trainModel(self, weights, smoothing):
            super().trainModel(weights, smoothing)
            if self.fitted:
                raise RuntimeError("second fit")

    model = Fragile().fit(X, Y, *SCHEMA)
    before = model.predict_proba(X)
    with pytest.raises(RuntimeError, match="second fit"):
        model.fit(X, 1 - Y, *SCHEMA)
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_the_constructor_defines_and_checks_the_hyperparameters():
    model = Centroids()
    assert model.getValidHyperparameters() == ["sharpness"]
    model.setHyperparameters({"sharpness": 3})
    with pytest.raises(InputError, match="must be positive"):
        model.setHyperparameters({"sharpness": -1})
    with pytest.raises(InputError, match="'depth'; the valid ones are: sharpness"):
        model.setHyperparameters({"sharpness": 5, "depth": 1})
    assert model.getHyperparameters() == {"sharpness": 3}


@pytest.mark.parametrize(
    ("significances", "voting", "expected"),
    [
        ([3, 1], False, [0.45, 0.35, 0.2]),
        ([3, 1], True, [0.75, 0.0, 0.25]),
        ([0, 0], False, [1 / 3] * 3),
    ],
)
def test_an_ensemble_averages_or_votes_by_significance(significances, voting, expected):
    members = [lambda: Constant((0.6, 0.4, 0.0)), lambda: Constant((0.0, 0.2, 0.8))]
    model = Committee(members, significances, voting).fit(X, Y, *SCHEMA)
    np.testing.assert_allclose(model.predict_proba(X), [expected] * 4)


def test_an_ensembles_counts_are_sums():
    model = Committee([Centroids, Centroids], [1, 1]).fit(X, Y, *SCHEMA)
    counts = model.getNumberOfNodes(), model.getNumberOfEdges(), model.getNumberOfStates()
    assert counts == (6, 4, 16)


@pytest.mark.parametrize("voting", [False, True])
def test_an_ensemble_of_correct_members_keeps_the_contract(voting):
    class Pair(Committee):
        def __init__(self):
            super().__init__([Centroids, lambda: Centroids(0.1)], [2, 1], voting)

    assert [finding for finding in check(Pair) if finding.verdict is not Verdict.PASSED] == []
