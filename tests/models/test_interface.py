"""The platform's methods on our two models, with every kind of container."""

import copy
import pickle

import numpy as np
import pytest

import platform_plugins
from platform_plugins import AdaBoost, Classifier, DecisionTree, Ensemble, Smoothing, Status
from tests.core.problems import same_bits, unaligned
from tests.models.fitting import arguments, both_kinds, both_models, fit, noisy_rows, run_script

X, Y = noisy_rows()
WEIGHTS = 1 + np.arange(len(Y)) % 3


def assert_like_arrays(Model, convert):
    """Returns the model, fitted on converted X, y, weights and states."""
    given = arguments(X, Y, categorical=True)
    expected = Model().fit(**given, weights=WEIGHTS)
    states = {name: convert(np.array(values)) for name, values in given["states"].items()}
    given |= {"X": convert(X), "y": convert(Y), "states": states}
    model = Model().fit(**given, weights=convert(WEIGHTS))
    assert same_bits(model.getModel(), expected.getModel())
    assert model.states == expected.states
    assert np.array_equal(model.predict_proba(convert(X)), expected.predict_proba(X))
    assert model.score(convert(X), convert(Y)) == np.mean(expected.predict(X) == Y)
    return model


@both_models
@pytest.mark.parametrize(
    "convert",
    [
        pytest.param(lambda a: a.tolist(), id="lists"),
        pytest.param(lambda a: tuple(a), id="tuple of arrays"),
        pytest.param(lambda a: a.astype(np.float16), id="float16"),
        pytest.param(lambda a: a.astype(">u8"), id="big-endian"),
        pytest.param(lambda a: unaligned(a.astype(np.int32)), id="unaligned int32"),
        pytest.param(lambda a: unaligned(a.astype(np.float64)), id="unaligned float64"),
        pytest.param(lambda a: np.flip(np.flip(a).astype(np.int32)), id="negative strides"),
        pytest.param(lambda a: np.broadcast_to(a.astype(np.int32), a.shape), id="read-only"),
    ],
)
def test_anything_but_a_tensor_gives_arrays(Model, convert):
    model = assert_like_arrays(Model, convert)
    probabilities, classes = model.predict_proba(convert(X)), model.predict(convert(X))
    assert (probabilities.dtype, probabilities.shape) == (np.float64, (len(Y), 3))
    assert probabilities.flags.c_contiguous
    assert classes.dtype == np.int32
    assert np.array_equal(classes, probabilities.argmax(axis=1))


@both_models
@pytest.mark.parametrize("dtype", ["uint8", "int32", "int64", "bfloat16", "float32", "float64"])
def test_tensors_give_tensors(Model, dtype):
    torch = pytest.importorskip("torch")

    def convert(array):
        tensor = torch.tensor(array.T.copy(), dtype=getattr(torch, dtype)).t()
        return tensor.requires_grad_(tensor.is_floating_point())

    model = assert_like_arrays(Model, convert)
    assert model.predict_proba(convert(X)).dtype == torch.float64
    assert model.predict(convert(X)).dtype == torch.int32
    if Model is AdaBoost:
        assert torch.equal([*model.staged_predict(convert(X))][-1], model.predict(convert(X)))


@both_models
def test_labels_may_be_the_last_row_and_masked_values_are_missing(Model):
    expected = fit(Model(), np.where(X == 4, np.nan, X), Y)
    table = np.ma.masked_equal(np.vstack([X, Y]), 4)
    model = Model().fit(**arguments(X, Y) | {"X": table, "y": None})
    assert same_bits(model.getModel(), expected.getModel())


@both_models
def test_no_samples_give_no_predictions(Model):
    model = fit(Model(), X, Y)
    assert (model.predict(X[:, :0]).shape, model.predict_proba(X[:, :0]).shape) == ((0,), (0, 3))


def test_an_unseen_category_equals_nothing():
    tree = fit(DecisionTree(1), [[0, 1, 2]], [1, 0, 0], categorical=True)
    assert tree.predict([[0, 9, -1, 0.5, 256, np.nan]]).tolist() == [1, 0, 0, 0, 0, 0]


@both_models
@both_kinds
def test_the_model_and_the_caller_share_nothing(Model, categorical):
    given = arguments(X.astype(float), Y.astype(np.int32), categorical) | {"weights": 1.0 * WEIGHTS}
    originals = copy.deepcopy(given)
    model, expected = Model().fit(**given), Model().fit(**originals)
    for name in ("X", "y", "weights"):
        assert np.array_equal(given[name], originals[name])
        given[name][:] = 0
    for container in (given["features"], given["states"]["class"], given["states"]):
        container.clear()
    model.predict_proba(X)[:] = 0
    model.getNotes().append("scribble")
    assert np.array_equal(model.predict_proba(X), expected.predict_proba(X))
    assert (model.graph(), model.states, model.getNotes()) == (
        expected.graph(),
        expected.states,
        [],
    )
    assert not hasattr(model, "data")


def test_defaults_setters_and_getters():
    tree, ensemble = DecisionTree(), AdaBoost()
    assert isinstance(tree, Classifier)
    assert isinstance(ensemble, Ensemble)
    assert (
        tree.getHyperparameters().items()
        >= {
            "max_depth": 3,
            "min_samples_split": 2,
            "min_samples_leaf": 1,
            "max_bins": None,
            "n_jobs": None,
        }.items()
    )
    assert (
        ensemble.getHyperparameters().items()
        >= {
            "n_estimators": 50,
            "base_max_depth": 1,
            "learning_rate": 1,
            "max_bins": 255,
            "n_jobs": None,
        }.items()
    )
    for model in (tree, ensemble):
        assert model.getVersion() == platform_plugins.__version__
        for name in model.getValidHyperparameters()[: 3 if model is tree else 2]:
            spelling = name.title().replace("_", "")
            getattr(model, f"set{spelling}")(7)
            assert model.getHyperparameters()[name] == 7
            model.setHyperparameters({name: 9})
            assert getattr(model, f"get{spelling}")() == 9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [float, np.float16, np.float32, np.int8, np.uint64])
def test_whole_numbers_of_any_type_become_integers(kind):
    settings = AdaBoost(kind(7), kind(2), max_bins=kind(9), n_jobs=kind(1)).getHyperparameters()
    names = "n_estimators", "base_max_depth", "max_bins", "n_jobs"
    assert repr([settings[name] for name in names]) == "[7, 2, 9, 1]"


def test_a_tree_worked_by_hand():
    tree = fit(DecisionTree(2), [[0, 0, 0, 0, 1, 1], [1, 1, 1, 4, 1, 4]], [0, 0, 2, 2, 1, 1])
    assert tree.show() == [
        "f0 <= 0.5?",
        "  Yes: f1 <= 2.5?",
        "    Yes: class = 0 (share 0.667)",
        "    No: class = 2 (share 1.000)",
        "  No: class = 1 (share 1.000)",
    ]
    assert (tree.getNumberOfNodes(), tree.getNumberOfEdges(), tree.getNumberOfStates()) == (5, 3, 2)
    assert tree.getFeatureImportances() == pytest.approx([3 / 4, 1 / 4])
    assert (tree.getClassNumStates(), tree.getStatus(), tree.getNotes()) == (3, Status.NORMAL, [])
    assert (tree.topological_order(), tree.dump_cpt()) == ([], "")


@pytest.mark.parametrize(
    ("smoothing", "count"),
    [
        (Smoothing.NONE, 0),
        (Smoothing.ORIGINAL, 1),
        (Smoothing.LAPLACE, 1),
        (Smoothing.CESTNIK, 1 / 3),
    ],
)
def test_smoothing_adds_average_rows_to_a_lone_trees_leaves(smoothing, count):
    options = {"classes": 3, "weights": [10, 20, 30, 0], "smoothing": smoothing}
    tree = fit(DecisionTree(), [[0, 0, 1, 1]], [0, 1, 0, 2], **options)
    rows = np.array([[0.5, 1, 0], [1.5, 0, 0]]) + count
    assert tree.predict_proba([[0, 1]]) == pytest.approx(rows / rows.sum(axis=1, keepdims=True))
    smoothed, plain = fit(AdaBoost(), X, Y, smoothing=smoothing), fit(AdaBoost(), X, Y)
    assert np.array_equal(smoothed.predict_proba(X), plain.predict_proba(X))


def test_smoothing_keeps_the_class_of_even_the_lightest_leaf():
    rows, options = [[0, 1, 2]], {"weights": [1e-200, 1, 1, 1, 1], "smoothing": Smoothing.LAPLACE}
    tree = fit(DecisionTree(9), [[0, 1, 1, 2, 2]], [1, 0, 1, 0, 1], **options)
    assert tree.predict(rows).tolist() == [1, 0, 0]
    assert tree.predict_proba(rows).argmax(axis=1).tolist() == [1, 0, 0]


def test_an_ensemble_is_the_sum_of_its_members():
    model = fit(AdaBoost(8, 2), X, Y)
    members, alphas = model.models, model.getEstimatorWeights()
    assert [type(member) for member in members] == [DecisionTree] * 8
    assert model.significanceModels == alphas
    assert members[0].show() == fit(DecisionTree(2), X, Y).show()
    assert Ensemble.computeProbabilities(model, X) == pytest.approx(model.predict_proba(X))
    for count in ("getNumberOfNodes", "getNumberOfEdges", "getNumberOfStates"):
        assert getattr(model, count)() == getattr(Ensemble, count)(model)
    importances = np.average([m.getFeatureImportances() for m in members], axis=0, weights=alphas)
    assert model.getFeatureImportances() == pytest.approx(importances)
    assert model.show()[:2] == [
        f"DecisionTree 1, weight {alphas[0]:.4g}",
        f"  {members[0].show()[0]}",
    ]


def test_members_keep_the_settings_that_they_were_grown_with():
    model = fit(AdaBoost(3, 2), X, Y)
    model.setBaseMaxDepth(5)
    assert model.models[0].getMaxDepth() == 2


def test_stages_are_the_shorter_ensembles():
    model = fit(AdaBoost(6), X, Y)
    stages = model.staged_predict_proba(X), model.staged_predict(X), model.staged_score(X, Y)
    for rounds, probabilities, classes, score in zip(range(1, 7), *stages, strict=True):
        shorter = fit(AdaBoost(rounds), X, Y)
        assert np.array_equal(probabilities, shorter.predict_proba(X))
        assert np.array_equal(classes, shorter.predict(X))
        assert score == shorter.score(X, Y)


def test_refitting_forgets_the_earlier_fit():
    model = fit(AdaBoost(5), [[0, 0]], [0, 1])
    assert (len(model.models), len(model.getNotes()), model.getStatus()) == (1, 1, Status.WARNING)
    assert fit(model, X, Y) is model
    assert (len(model.models), model.getNotes(), model.getStatus()) == (5, [], Status.NORMAL)
    assert model.show() == fit(AdaBoost(5), X, Y).show()


@both_models
@pytest.mark.parametrize(
    "duplicate",
    [
        copy.copy,
        copy.deepcopy,
        pytest.param(lambda model: pickle.loads(pickle.dumps(model, 2)), id="pickle 2"),
        pytest.param(lambda model: pickle.loads(pickle.dumps(model, 5)), id="pickle 5"),
    ],
)
def test_a_copy_outlives_a_model_that_has_been_used(Model, duplicate):
    model = fit(duplicate(Model(4)), X, Y, smoothing=Smoothing.LAPLACE)
    probabilities, text, settings = model.predict_proba(X), model.show(), model.getHyperparameters()
    twin = duplicate(model)
    fit(model, [[0, 1]], [0, 1])
    assert np.array_equal(twin.predict_proba(X), probabilities)
    assert (twin.show(), twin.getHyperparameters()) == (text, settings)


def test_importing_and_fitting_load_nothing_heavy():
    loaded = run_script("""
        import sys
        import numpy, pluggy, threadpoolctl
        before = set(sys.modules)
        from platform_plugins import AdaBoost
        AdaBoost().fit([[0, 1]], [0, 1], ["x"], "y", {"x": [], "y": [0, 1]}).graph()
        packages = {name.partition(".")[0] for name in sys.modules.keys() - before}
        print(*packages - sys.stdlib_module_names, sep="\\n")
    """)
    assert set(loaded) - {"cffi", "_cffi_backend", "numpy"} == {"platform_plugins"}
