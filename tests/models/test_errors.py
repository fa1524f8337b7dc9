"""A mistake raises an error that names its cause, and leaves a fitted model as it was."""

import pickle

import numpy as np
import pytest

from platform_plugins import AdaBoost, DecisionTree, InputError, NotFittedError, Status
from tests.models.fitting import both_models

pytestmark = pytest.mark.filterwarnings("error")

X, Y = np.array([[0, 1, 2, 0, 1], [0, 0, 1, 1, 0]]), [0, 1, 1, 0, 0]
STATES = {"a": [0, 1, 2], "b": [], "c": [0, 1]}
GOOD = {"X": X, "y": Y, "features": ["a", "b"], "className": "c", "states": STATES}


def with_category(value):
    return {"X": [[0, 1, 2, value, 1], X[1]]}


def with_states(**changes):
    return {"states": STATES | changes}


MISTAKES = [
    ({"X": X.T}, "looks transposed"),
    ({"X": np.broadcast_to(0, (5_000_000, 2))}, "looks transposed"),
    ({"X": np.vstack([X, Y]).T, "y": None}, "looks transposed"),
    ({"X": X[:1]}, r"2 rows for the features, but has shape \(1, 5\)$"),
    ({"y": None}, "3 rows for the features and the class"),
    ({"X": X[0]}, "X must be 2-dimensional"),
    ({"X": [[0, 1], [0]]}, "X is not a dense, rectangular array"),
    ({"X": X.astype(str)}, "X must hold real numbers"),
    ({"X": X * 1j}, "X must hold real numbers"),
    ({"X": np.ma.masked_equal(X * 1j, 0)}, "X must hold real numbers"),
    ({"X": X[:, :0], "y": []}, "X has no samples"),
    *[
        (with_category(v), "'a' holds .* in sample 3")
        for v in (3, -1, 0.5, 254, 256, 2**40, np.inf)
    ],
    (with_category(3) | {"weights": [1, 1, 1, 0, 1]}, "'a' holds 3 in sample 3"),
    (with_states(a=[0, 1, 3]), "'a' holds 2 in sample 2"),
    (with_states(a=[1, 2, 3]), "'a' holds 0 in sample 0"),
    ({"y": Y[:4]}, "y has 4 labels for 5 samples"),
    ({"y": [Y]}, "y must be 1-dimensional"),
    ({"y": list("abbaa")}, "y must hold real numbers"),
    *[({"y": [0, 1, v, 0, 0]}, "y holds .* in sample 2") for v in (2, -1, 0.5, np.nan, 2**32)],
    ({"weights": [1] * 4}, "weights has 4 values for 5 samples"),
    ({"weights": [1, 1, -1, 1, 1]}, "weights must not be negative"),
    ({"weights": [1, 1, np.nan, 1, 1]}, "weights must be finite"),
    ({"weights": [1, 1, np.inf, 1, 1]}, "weights must be finite"),
    ({"weights": [0] * 5}, "weights are all zero"),
    ({"features": "ab"}, "features must be a list"),
    ({"features": {"a", "b"}}, "features must be a list"),
    ({"features": []}, "features is empty"),
    ({"features": [0, 1]}, "must be strings"),
    ({"features": ["a", "a"]}, "'a' is used twice"),
    ({"className": "a"}, "'a' is used twice"),
    ({"className": "d"}, "states has no entry for 'd'"),
    ({"states": [[0, 1, 2], [], [0, 1]]}, "states must map"),
    (with_states(a=3), "states of 'a' must be a list of integers"),
    *[
        (with_states(a=[0, 1, v]), "states of 'a' must be integers")
        for v in (2.5, "2", 2**53, np.float64("inf"), None)
    ],
    *[(with_states(c=v), r"class 'c' must be 0\.\.K-1") for v in ([], [1, 2], [1, 0])],
    ({"smoothing": "LAPLACE"}, "smoothing must be one of Smoothing.NONE"),
]


@both_models
@pytest.mark.parametrize(("changes", "message"), MISTAKES, ids=[text for _, text in MISTAKES])
def test_bad_training_data(Model, changes, message):
    model = Model().fit([[0, 0]], [0, 1], ["other"], "label", {"other": [], "label": [0, 1]})
    before = pickle.dumps(model)
    with pytest.raises(InputError, match=message):
        model.fit(**GOOD | changes)
    assert pickle.dumps(model) == before


def test_tensors_that_have_no_array():
    torch = pytest.importorskip("torch")
    tensor = torch.tensor(X, dtype=torch.float32)
    for bad in (tensor.to_sparse(), tensor.to("meta"), list(tensor.clone().requires_grad_())):
        with pytest.raises(InputError, match="X is not a dense"):
            AdaBoost().fit(**GOOD | {"X": bad})


@both_models
def test_bad_samples_to_predict(Model):
    model = Model().fit(**GOOD)
    for method in (model.predict, model.predict_proba, lambda samples: model.score(samples, Y)):
        for samples, message in [(X.T, "looks transposed"), (X[:, 0], "2-dimensional")]:
            with pytest.raises(InputError, match=message):
                method(samples)
    with pytest.raises(InputError, match="y has 1 labels for 5 samples"):
        model.score(X, [0])
    with pytest.raises(InputError, match="no samples"):
        model.score(X[:, :0], [])


@pytest.mark.parametrize("value", [2.9, True, np.True_, 0, "3", [3], np.nan, np.inf])
@pytest.mark.parametrize("Model", [DecisionTree, AdaBoost])
def test_bad_hyperparameters(Model, value):
    model = Model().fit(**GOOD)
    before = pickle.dumps(model)
    may_be_zero = {"min_weight_fraction_leaf", "random_state"} if value == 0 else set()
    for name in set(model.getValidHyperparameters()) - may_be_zero:
        with pytest.raises(InputError, match=name):
            Model(**{name: value})
        with pytest.raises(InputError, match=name):
            model.setHyperparameters({"max_bins": 7, name: value})
        if setter := getattr(model, "set" + name.title().replace("_", ""), None):
            with pytest.raises(InputError, match=name):
                setter(value)
        assigned = Model()
        setattr(assigned, name, value)
        with pytest.raises(InputError, match=name):
            assigned.fit(**GOOD)
    assert pickle.dumps(model) == before


def test_an_unknown_hyperparameter_lists_the_valid_ones():
    with pytest.raises(InputError, match=r"no hyperparameter 'max_depth'.*base_max_depth"):
        AdaBoost().setHyperparameters({"max_depth": 2})
    with pytest.raises(InputError, match="must map names to values"):
        AdaBoost().setHyperparameters('{"n_estimators": 2}')


@both_models
def test_a_model_whose_only_fit_failed_is_unfitted(Model):
    model = Model()
    with pytest.raises(InputError):
        model.fit(**GOOD | with_category(9))
    calls = {"predict": [X], "predict_proba": [X], "score": [X, Y]}
    if Model is AdaBoost:
        calls |= {"staged_predict": [X], "staged_predict_proba": [X], "staged_score": [X, Y]}
        assert model.models == model.getEstimatorWeights() == model.getTrainingErrors() == []
    for name in [*calls, "show", "graph", "dump_cpt", "topological_order", "getFeatureImportances"]:
        with pytest.raises(NotFittedError, match="Classifier has not been fitted"):
            getattr(model, name)(*calls.get(name, []))
    assert model.getNumberOfNodes() == model.getNumberOfEdges() == model.getNumberOfStates() == 0
    assert (model.getClassNumStates(), model.getStatus(), model.getNotes()) == (
        0,
        Status.NORMAL,
        [],
    )
