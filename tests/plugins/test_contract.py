"""`check` passes a correct model, and names each fault of a broken one."""

import numpy as np
import pytest
from click.testing import CliRunner

from platform_plugins import InputError, Status, registry
from platform_plugins.cli import main
from platform_plugins.contract import Verdict, check
from platform_plugins.contract.clauses import BASIC, FURTHER, OPTIONAL
from tests.plugins.authoring import Centroids


def changed(**methods):
    return type("Changed", (Centroids,), methods)


def answering(change):
    def computeProbabilities(self, X):
        return change(Centroids.computeProbabilities(self, X), self, X)

    return changed(computeProbabilities=computeProbabilities)


def training(then):
    def trainModel(self, weights, smoothing):
        Centroids.trainModel(self, weights, smoothing)
        then(self, smoothing)

    return changed(trainModel=trainModel)


def normalised(odds):
    return odds / odds.sum(axis=1, keepdims=True)


def refuse(message):
    raise InputError(message)


class Shifted(Centroids):
    """Pads on the right when a class is absent, as a careless scikit-learn wrapper does."""

    def computeProbabilities(self, X):
        return super().computeProbabilities(X)[:, np.argsort(self.prior == 0, kind="stable")]


class Lazy(Centroids):
    def trainModel(self, weights, smoothing):
        self.kept = self.data, weights

    def computeProbabilities(self, X):
        self.data, weights = self.kept
        super().trainModel(weights, None)
        return super().computeProbabilities(X)


class WarmStart(Centroids):
    def trainModel(self, weights, smoothing):
        if not self.fitted:
            super().trainModel(weights, smoothing)


class Shared(Centroids):
    def trainModel(self, weights, smoothing):
        super().trainModel(weights, smoothing)
        Shared.means = vars(self).pop("means")


class Unweighted(Centroids):
    def trainModel(self, weights, smoothing):
        super().trainModel(np.full_like(weights, 1 / len(weights)), smoothing)


class OpenlyUnweighted(Unweighted):
    def buildModel(self, weights):
        if np.ptp(weights):
            self.notes, self.status = ["weights are ignored"], Status.WARNING


def repeat_notes(model, _):
    model.notes = model.log = [*getattr(model, "log", []), "fitted"]


def scribble(model, _):
    model.data.X[0, 0] = model.data.X[0, 0] == 0


SINGLETON = Centroids()
UNSEEDED = np.random.default_rng(0)

FAULTS = [
    (lambda: SINGLETON, "a new model", "a new model on every call"),
    (lambda: 1 / 0, "a new model", "ZeroDivisionError"),
    (lambda: refuse("not installed"), "a new model", "not installed"),
    (changed(getVersion=lambda self: 1.0), "a new model", "getVersion"),
    (changed(predict=lambda self, X: X[0]), "a new model", "predict must raise NotFittedError"),
    (answering(lambda p, *_: p.T), "shapes and probabilities", "has shape (4, 160)"),
    (answering(lambda p, *_: p.tolist()), "shapes and probabilities", "not a list"),
    (answering(lambda p, *_: p.astype("f4")), "shapes and probabilities", "not float32"),
    (answering(lambda p, *_: p * 2), "shapes and probabilities", "sum to 2"),
    (answering(lambda p, *_: p * np.nan), "shapes and probabilities", "NaN"),
    (answering(lambda p, *_: np.log(p)), "shapes and probabilities", "negative"),
    (answering(lambda p, *_: p[:, ::-1]), "shapes and probabilities", "far below chance"),
    (answering(lambda p, *_: p[:, :4] @ np.eye(4)), "shapes and probabilities", "with 2 classes"),
    (
        answering(lambda p, *_: normalised(p + UNSEEDED.random(p.shape) / 100)),
        "repeatable results",
        "seed",
    ),
    (
        changed(predict=lambda self, X: self.predict_proba(X).argmin(axis=1)),
        "predict and score",
        "first maximum",
    ),
    (changed(score=lambda self, X, y: 0.123), "predict and score", "accuracy"),
    (answering(lambda p, *_: normalised(p + p.mean(0))), "independent samples", "batch of 1"),
    (
        answering(lambda p, _, X: normalised(p + abs(X[0] - 1)[:, None])),
        "input kinds",
        "with uint8 arrays",
    ),
    (training(lambda model, _: np.abs(model.data.X, out=model.data.X)), "input kinds", "read-only"),
    (training(scribble), "ownership of the data", "altered X or y"),
    (Lazy, "ownership of the data", "copy what must outlive fit"),
    (answering(lambda p, model, _: p[:, model.prior > 0]), "absent classes", "only [1, 2, 3]"),
    (Shifted, "absent classes", "never occurred"),
    (
        answering(lambda p, _, X: p * np.ones(5)[np.nan_to_num(X[0]).astype(int), None]),
        "unseen categories",
        "IndexError",
    ),
    (training(lambda _, smoothing: 1 / smoothing), "every smoothing", "Smoothing.ORIGINAL"),
    (WarmStart, "refitting", "differs in predict_proba"),
    (training(repeat_notes), "refitting", "differs in getNotes"),
    (Shared, "separate models", "changed another"),
    (
        changed(__init__=lambda self, power=1: Centroids.__init__(self, power)),
        "hyperparameters",
        "no attribute 'power'",
    ),
    (
        changed(__init__=lambda self, sharpness=1: Centroids.__init__(self, 2 * sharpness)),
        "hyperparameters",
        "the model changed",
    ),
    (lambda: Centroids(np.float32(1)), "hyperparameters", "JSON"),
    (changed(setHyperparameters=lambda self, _: None), "hyperparameters", "unknown key"),
    (changed(getNumberOfEdges=lambda self: 2.5), "descriptions", "getNumberOfEdges"),
    (changed(getNotes=lambda self: "fine"), "descriptions", "getNotes"),
    (
        changed(graph=lambda self, title: [f'digraph {{ label="{title}" }}']),
        "descriptions",
        "escape",
    ),
    (
        changed(staged_predict_proba=lambda self, X: [self.predict_proba(X) / 2]),
        "staged probabilities",
        "last stage",
    ),
    (Unweighted, "weights", "does not raise its probability"),
    (
        training(lambda model, _: max(model.states["x1"])),
        "numeric features",
        "ValueError",
    ),
    (answering(lambda p, _, X: p + 0.0 * X[0, :, None]), "missing values", "NaN in training"),
]


def findings_of(factory, verdict):
    return {f.clause: f.reason for f in check(factory) if f.verdict is verdict}


def test_a_correct_model_passes_every_clause():
    assert len(findings_of(Centroids, Verdict.PASSED)) == len(BASIC + FURTHER + OPTIONAL)


@pytest.mark.parametrize(("factory", "clause", "words"), FAULTS)
def test_each_fault_is_named(factory, clause, words):
    assert words in findings_of(factory, Verdict.FAILED)[clause]


def test_every_clause_has_a_model_that_fails_it():
    assert {clause for _, clause, _ in FAULTS} == set(findings_of(Centroids, Verdict.PASSED))


def test_a_basic_failure_is_not_repeated_by_later_clauses():
    verdicts = [finding.verdict for finding in check(answering(lambda p, *_: p.T))]
    assert verdicts == [Verdict.PASSED, Verdict.FAILED]


def test_a_crash_points_at_the_models_own_line():
    reason = findings_of(training(lambda *_: {}["key"]), Verdict.FAILED)["shapes and probabilities"]
    assert reason.startswith(f"KeyError: 'key' ({__file__}, line ")


@pytest.mark.parametrize(
    ("factory", "declined"),
    [
        (OpenlyUnweighted, {"weights": "weights are ignored"}),
        (
            training(lambda model, _: model.states["x1"] or refuse("discretize first")),
            {"numeric features": "discretize first"},
        ),
    ],
)
def test_an_open_refusal_of_something_optional_is_no_failure(factory, declined):
    assert findings_of(factory, Verdict.DECLINED) == declined
    assert not findings_of(factory, Verdict.FAILED)


@pytest.mark.parametrize(
    ("name", "exit_code", "words"),
    [
        ("Good", 0, "Good keeps the contract"),
        ("PluginGood", 0, "Good keeps the contract"),
        ("Bad", 1, "failed   absent classes: a class that never occurred"),
        ("Goood", 1, "Did you mean Good?"),
    ],
)
def test_the_command_reports_through_its_exit_status(monkeypatch, name, exit_code, words):
    models = registry.Registry({"Good": Centroids, "Bad": Shifted}, problems=["plugin p failed"])
    monkeypatch.setattr(registry, "installed", lambda: models)
    result = CliRunner().invoke(main, ["check", name], catch_exceptions=False)
    assert result.exit_code == exit_code
    assert words in result.output
    assert "plugin p failed" in result.stderr


@pytest.mark.parametrize("name", ["DecisionTree", "AdaBoost", "AdaBoostAuto"])
def test_our_models_pass_every_clause(name):
    findings = check(lambda: registry.installed().create(name))
    assert [finding for finding in findings if finding.verdict is not Verdict.PASSED] == []
