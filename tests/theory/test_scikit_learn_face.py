import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from platform_plugins import AdaBoost, InputError, theory
from platform_plugins.sklearn import (
    AdaBoostClassifier,
    DecisionTreeClassifier,
)
from tests.theory.runs import assert_ordered, real


def test_both_faces_give_the_same_numbers():
    weights = np.arange(178) % 3
    run = real("wine", AdaBoost(30, 2), weights=weights)
    X, y = run.X.T, np.array(["a", "b", "c"])[run.y]
    model = AdaBoostClassifier(n_estimators=30, base_max_depth=2).fit(X, y, sample_weight=weights)
    trace = theory.trace(model, X, y, weights)
    for name in ("bound", "margin_bound", "ensemble_error"):
        np.testing.assert_array_equal(getattr(trace, name), getattr(run.trace(), name))
    np.testing.assert_array_equal(
        theory.row_weights(model, X, y, weights, rounds=7),
        theory.row_weights(run.model, run.X, run.y, weights, rounds=7),
    )
    np.testing.assert_array_equal(
        theory.margins(model, X, y), theory.margins(run.model, run.X, run.y)
    )


def test_data_frames_and_class_weights_are_read_as_by_fit():
    model = AdaBoostClassifier(n_estimators=20)
    X, y = load_wine(return_X_y=True, as_frame=True)
    X = X.iloc[:, :3].assign(ash=pd.qcut(X["ash"], 3, labels=["low", "middle", "high"]))
    X.iloc[::7] = np.nan
    trace = theory.trace(model.set_params(class_weight={0: 5}).fit(X, y), X, y)
    assert_ordered(trace)
    accuracy = model.score(X, y, sample_weight=np.where(y == 0, 5, 1))
    assert trace.ensemble_error[-1] == pytest.approx(1 - accuracy)
    with pytest.raises(InputError, match="not the rows, labels and weights"):
        theory.trace(model, X[20:], y[20:])


def test_a_lone_tree_is_refused():
    X, y = load_wine(return_X_y=True)
    with pytest.raises(InputError, match="DecisionTreeClassifier is not one of"):
        theory.trace(DecisionTreeClassifier().fit(X, y), X, y)


@pytest.mark.parametrize("label", ["c", "None"])
def test_a_label_that_the_model_lacks_is_refused(label):
    model = AdaBoostClassifier().fit([[0], [1]], ["a", "b"])
    with pytest.raises(ValueError, match="sample 1 is none of the model's classes"):
        theory.margins(model, [[0], [1]], ["a", label])
