"""The public adapter makes a plugin of any scikit-learn classifier."""

import numpy as np
import pytest
import sklearn
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from platform_plugins import Status
from platform_plugins.contract import Verdict, check
from platform_plugins.peers import Peer
from tests.peers.test_fair_runs import fit

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(3, 120))


@pytest.mark.parametrize(
    ("factory", "declined"),
    [
        (lambda: Peer(make_pipeline(StandardScaler(), SVC())), []),
        (lambda: Peer(KNeighborsClassifier()), ["weights"]),
    ],
)
def test_the_contract_is_kept(factory, declined):
    findings = [finding for finding in check(factory) if finding.verdict is not Verdict.PASSED]
    assert [(f.clause, f.verdict) for f in findings] == [(c, Verdict.DECLINED) for c in declined]


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("estimator", [SVC(), OutputCodeClassifier(SVC(), random_state=0)])
def test_without_probabilities_the_predictions_are_still_the_estimators(estimator, classes):
    y = np.arange(120) % classes
    model = fit(Peer(estimator), X, y, [0] * 3, classes)
    assert not hasattr(estimator, "classes_")
    assert (model.predict(X * 2) == sklearn.clone(estimator).fit(X.T, y).predict(X.T * 2)).all()
    assert "not calibrated" in model.getNotes()[0]


def test_decision_values_keep_their_order():
    y = X[0] + X[1] ** 2 > 1
    order = SVC().fit(X.T, y).decision_function(X.T).argsort()
    assert (fit(Peer(SVC()), X, y, [0] * 3).predict_proba(X)[:, 1].argsort() == order).all()


def test_a_pipelines_parameters_and_weights_reach_its_last_step():
    y, weights = X[0] > X[1], np.arange(1, 121) / 60.5
    model = Peer(make_pipeline(StandardScaler(), LogisticRegression()))
    model.setHyperparameters({"logisticregression__C": 0.1})
    direct = make_pipeline(StandardScaler(), LogisticRegression(C=0.1))
    direct.fit(X.T, y, logisticregression__sample_weight=weights)
    ours = fit(model, X, y, [0] * 3, weights=weights).predict_proba(X)
    assert ours == pytest.approx(direct.predict_proba(X.T))
    assert model.getVersion() == sklearn.__version__


def test_categories_can_go_as_codes():
    codes, y = (X > 0).astype(int) + (X > 1), X[0] > X[1]
    model = fit(Peer(CategoricalNB(), one_hot=False), codes, y, [4] * 3)
    direct = CategoricalNB().fit(codes.T, y)
    assert model.predict_proba(codes) == pytest.approx(direct.predict_proba(codes.T))
    assert model.predict_proba([[3], [1], [1]]) == pytest.approx(direct.predict_proba([[0, 1, 1]]))


def test_an_estimator_that_tells_no_rows_apart_warns():
    x = np.arange(100) > 90
    assert fit(Peer(DummyClassifier()), [x], x, [0]).getStatus() == Status.WARNING
    assert fit(Peer(LogisticRegression()), [x], x, [0]).getStatus() == Status.NORMAL
