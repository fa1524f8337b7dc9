"""The platform's conventions become ours on the way in, and its memory layouts on the way out."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from platform_plugins import InputError, Smoothing, bridge, registry
from platform_plugins.bridge.hosted_model import HostedModel
from platform_plugins.cli import main
from tests.plugins.authoring import Centroids

X = np.array([[0, 0, 1, 2], [0, 1, 1, 1]], np.int32)
Y = np.array([0, 0, 2, 2], np.int32)
FEATURES = ["a", "b"]
STATES = {"a": [0, 1, 2], "b": [0, 1], "class": [0, 1, 2, 3]}


def lend(array):
    strides = [stride // array.itemsize for stride in array.strides]
    return array, array.ctypes.data, array.dtype.name, list(array.shape), strides


def fitted(model, table=X, labels=Y, states=STATES, weights=None):
    hosted = HostedModel(model)
    labels, weights = (None if array is None else lend(array) for array in (labels, weights))
    hosted.fit(lend(table), labels, FEATURES, "class", states, Smoothing.LAPLACE.value, weights)
    return hosted


def answering(probabilities):
    return fitted(type("Fixed", (Centroids,), {"computeProbabilities": lambda *_: probabilities})())


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"table": np.asfortranarray(X)},
        {"table": X.repeat(2, axis=1)[:, ::2], "labels": Y.astype(np.float64)},
        {"table": np.vstack([X, Y]), "labels": None},
        {"table": np.vstack([X, Y]), "labels": None, "weights": np.arange(1, 5, dtype=np.float32)},
    ],
)
def test_every_form_of_fit_equals_a_direct_fit(arguments):
    direct = Centroids().fit(X, Y, FEATURES, "class", STATES, weights=arguments.get("weights"))
    hosted = fitted(Centroids(), **arguments)
    np.testing.assert_allclose(hosted.predict_proba(lend(X)), direct.predict_proba(X))
    assert hosted.getNotes() == []
    assert hosted.getNumberOfStates() == direct.getNumberOfStates()


@pytest.mark.parametrize("labels_apart", [True, False])
def test_without_states_features_are_numeric_and_a_note_says_so(labels_apart):
    table = np.array([[0.5, 0.25, np.nan, 7.5], [-1, -1, 3, 3], Y], np.float32)
    model = Centroids()
    hosted = fitted(model, *((table[:-1], Y) if labels_apart else (table, None)), states={})
    assert model.states == {"a": [], "b": [], "class": [0, 1, 2]}
    assert hosted.getNotes() == [
        "No states were given: every feature is numeric, and the classes are 0..2"
    ]
    assert hosted.predict(lend(table[:-1])).tolist() == Y.tolist()

    hosted.fit(lend(X), lend(Y), FEATURES, "class", STATES, 0, None)
    assert hosted.getNotes() == []


def test_a_test_class_past_the_last_trained_one_is_a_miss():
    hosted = fitted(Centroids(), states={})
    assert hosted.score(lend(X), lend(np.array([0, 0, 2, 5], np.int32))) == 0.75


@pytest.mark.parametrize("label", [-1, 0.5, np.nan, 1e9])
def test_without_states_a_label_that_is_no_class_code_is_refused(label):
    with pytest.raises(InputError, match="y holds"):
        fitted(Centroids(), labels=np.array([0, 0, 1, label]), states={})


def test_a_model_cannot_write_to_the_platforms_memory():
    class Scribbler(Centroids):
        def trainModel(self, weights, smoothing):
            self.data.X[0, 0] = 1

    with pytest.raises(ValueError, match="read-only"):
        fitted(Scribbler())


def test_answers_have_the_layout_that_the_cpp_reads():
    hosted = answering(np.asfortranarray(np.eye(4, dtype=np.float32)[[1, 2, 3, 0]]))
    probabilities = np.frombuffer(hosted.predict_proba(lend(X)), np.float64)
    assert probabilities.nonzero()[0].tolist() == [1, 6, 11, 12]
    assert np.frombuffer(hosted.predict(lend(X)), np.intc).tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize(
    ("answer", "words"), [(np.ones((4, 3)), "shape"), (np.full((4, 4), np.nan), "NaN")]
)
def test_an_answer_that_the_platform_would_misread_is_refused(answer, words):
    with pytest.raises(InputError, match=words):
        answering(answer).predict_proba(lend(X))


def test_hyperparameters_keep_their_json_types():
    model = registry.installed().create("AdaBoost")
    hosted = HostedModel(model)
    hosted.setHyperparameters('{"base_max_depth": 2, "learning_rate": 0.5, "max_bins": null}')
    hosted.setHyperparameters("null")
    wanted = {"base_max_depth": 2, "learning_rate": 0.5, "max_bins": None}
    assert wanted.items() <= model.getHyperparameters().items()
    with pytest.raises(InputError, match="n_estimators"):
        hosted.setHyperparameters('{"n_estimators": 2.9}')


def test_a_name_that_itself_starts_with_the_prefix_is_not_confused(monkeypatch):
    models = registry.Registry({"X": lambda: Centroids(1), "PluginX": lambda: Centroids(2)})
    monkeypatch.setattr(registry, "installed", lambda: models)
    assert [bridge.create(name).sharpness for name in ("PluginX", "PluginPluginX")] == [1, 2]


def test_a_program_built_for_another_release_is_told_to_rebuild():
    with pytest.raises(InputError, match="rebuild"):
        bridge.start(bridge.PROTOCOL + 1)


def test_platform_source_prints_only_the_files_absolute_path():
    path = Path(CliRunner().invoke(main, ["platform-source"]).stdout.removesuffix("\n"))
    assert path.is_absolute()
    assert "registerFactoryFunction" in path.read_text()
