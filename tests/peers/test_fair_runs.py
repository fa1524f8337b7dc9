"""Every peer takes the platform's data as it comes, and behaves as its own library does."""

import json
import re
import subprocess
import sys
import tomllib
from importlib import import_module, metadata
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from platform_plugins import Bins, InputError, Status
from platform_plugins.cli import main
from platform_plugins.harness.configured import ConfiguredModel
from platform_plugins.harness.hyperparameters import share_out
from platform_plugins.peers.plugin import NAMES
from platform_plugins.registry import installed

every_peer = pytest.mark.parametrize("name", NAMES)


def small(name):
    """The peer with few rounds, to keep the tests quick."""
    model = installed().create(name)
    rounds = {"n_estimators", "max_iter"}.intersection(model.getHyperparameters())
    model.setHyperparameters(dict.fromkeys(rounds, 20))
    return model


def fit(model, X, y, levels, classes=2, weights=None):
    """`levels` has each feature's number of categories, 0 for a numeric one."""
    states = {f"f{i}": list(range(count)) for i, count in enumerate(levels)}
    return model.fit(X, y, [*states], "y", states | {"y": list(range(classes))}, weights=weights)


@every_peer
def test_categories_are_not_read_as_ordered(name):
    x = np.tile(np.arange(3), 100)
    model = small(name)
    if "max_depth" in model.getValidHyperparameters() and name != "CatBoost":
        model.setHyperparameters({"max_depth": 1})
    assert fit(model, [x], x == 1, [3]).predict([[0, 1, 2]]).tolist() == [0, 1, 0]


@every_peer
@pytest.mark.parametrize("levels", [0, 2])
def test_missing_values_carry_information(name, levels):
    x = np.tile([0, 1, np.nan], 100)
    model = fit(small(name), [x], np.isnan(x), [levels])
    assert model.predict([[0, 1, np.nan]]).tolist() == [0, 0, 1]


@every_peer
def test_awkward_columns_do_not_hide_a_plain_signal(name):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=3000)
    identifier, empty, constant = rng.permutation(3000), np.full(3000, np.nan), np.ones(3000)
    X = np.array([y, y + rng.random(3000), identifier, empty, empty, constant, y])
    model = fit(small(name), X[:, :2500], y[:2500], [3, 0, 3000, 0, 2, 0, 2])
    assert model.score(X[:, 2500:], y[2500:]) > 0.95
    never_seen = [[2, np.nan], [np.inf, np.nan], [-5, np.nan], [1, 1], [1, 0], [9, 9], [7, np.nan]]
    assert model.predict_proba(never_seen).sum(axis=1) == pytest.approx(1, abs=1e-12)
    assert model.predict_proba(X[:, :0]).shape == (0, 2)


@every_peer
def test_absent_classes_keep_their_columns(name):
    x = np.tile([0, 1, 2], 100)
    y = np.array([1, 3, 4])[x]
    model = fit(small(name), [x], y, [3], classes=6, weights=y != 4)
    probabilities = model.predict_proba([[0, 1]])
    assert probabilities.argmax(axis=1).tolist() == [1, 3]
    assert not probabilities[:, [0, 2, 4, 5]].any()


@every_peer
def test_with_nothing_to_learn_the_class_shares_are_predicted(name):
    one_class = fit(small(name), [[0.5, 1.5]], [1, 1], [0])
    assert one_class.predict_proba([[3.0]]).tolist() == [[0, 1]]
    constant = fit(small(name), [[1, 1, 1, 1]], [0, 1, 1, 1], [2])
    assert constant.predict_proba([[0]]).tolist() == [[0.25, 0.75]]
    assert constant.getStatus() == Status.WARNING


@every_peer
def test_bins_are_numbers_and_their_missing_state_is_a_gap(name):
    random = np.random.default_rng(0)
    X = random.integers(10, size=(2, 150))
    y = (X[0] + random.integers(4, size=150)) // 5
    X[1, ::5], with_gap = 10, Bins(10)
    with_gap.append(10)
    binned = small(name).fit(X, y, ["a", "b"], "y", {"a": Bins(10), "b": with_gap, "y": range(3)})
    numbers = np.where(X == 10, np.nan, X)
    expected = fit(small(name), numbers, y, [0, 0], classes=3).predict_proba(numbers)
    assert binned.predict_proba(X) == pytest.approx(expected)
    assert binned.getStatus() == Status.NORMAL


def test_lightgbm_learns_a_small_discretized_table(tmp_path):
    command = (
        f"run -d iris -m LightGBM --discretize --discretize-algo bin10q -j 1 --folder {tmp_path}"
    )
    assert CliRunner().invoke(main, command.split()).exit_code == 0
    [path] = tmp_path.glob("results_*.json")
    assert json.loads(path.read_text())["results"][0]["score"] > 0.94


@pytest.mark.parametrize(
    ("name", "too_strict"),
    [
        ("SklearnAdaBoost", {"estimator__min_samples_leaf": 99}),
        ("RandomForest", {"min_samples_leaf": 99}),
        ("ExtraTrees", {"min_samples_leaf": 99}),
        ("Bagging", {"estimator__min_samples_leaf": 99}),
        ("HistGradientBoosting", {"min_samples_leaf": 99}),
        ("LightGBM", {"min_data_in_leaf": 99}),
        ("XGBoost", {"gamma": 1e9}),
        ("CatBoost", {"depth": 0}),
    ],
)
def test_a_peer_that_makes_no_split_warns(name, too_strict):
    model, x = small(name), np.arange(90)
    assert fit(model, [x], x > 30, [0]).getStatus() == Status.NORMAL
    model.setHyperparameters(too_strict)
    assert fit(model, [x], x > 30, [0]).getStatus() == Status.WARNING
    assert "made no split" in model.getNotes()[0]


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("SklearnAdaBoost", {"estimator__max_depth": 3}),
        ("RandomForest", {"class_weight": "balanced"}),
        ("RandomForest", {"min_samples_leaf": 0.1}),
        ("ExtraTrees", {"bootstrap": True}),
        ("Bagging", {"estimator__max_depth": 2}),
        ("HistGradientBoosting", {"max_bins": 4}),
        ("LightGBM", {"subsample": 0.5, "bagging_freq": 1}),
        ("LightGBM", {"extra_trees": True, "force_row_wise": True}),
        ("LightGBM", {"num_iterations": 3}),
        ("XGBoost", {"eta": 0.01}),
        ("XGBoost", {"booster": "dart", "rate_drop": 0.5}),
        ("CatBoost", {"iterations": 3, "verbose": False}),
        ("CatBoost", {"class_weights": [1, 5]}),
    ],
    ids=str,
)
def test_any_parameter_of_the_library_takes_effect_and_is_recorded(name, given):
    random = np.random.default_rng(2)
    X = np.vstack([random.normal(size=200), random.integers(6, size=200)])
    y = X[0] + random.normal(size=200) > 0.7
    model, again = small(name), small(name)
    assert given.keys() <= set(model.getValidHyperparameters())  # which b_main asks first
    before = fit(model, X, y, [0, 6]).predict_proba(X)
    model.setHyperparameters(given)
    after = fit(model, X, y, [0, 6]).predict_proba(X)
    assert np.abs(after - before).max() > 0.01
    again.setHyperparameters(json.loads(json.dumps(model.getHyperparameters())))
    assert fit(again, X, y, [0, 6]).predict_proba(X) == pytest.approx(after)


def test_a_shared_key_reaches_each_model_that_has_it_and_a_synonym_only_if_none_does():
    models = map(ConfiguredModel.with_defaults, ["HistGradientBoosting", "LightGBM", "XGBoost"])
    given = {"max_iter": 7, "n_estimators": 9, "class_weight": "balanced", "eta": 0.5}
    assert [list(model.given) for model in share_out(given, list(models))] == [
        ["max_iter", "class_weight"],
        ["n_estimators", "class_weight", "eta"],
        ["n_estimators", "eta"],
    ]


@every_peer
def test_a_misspelt_parameter_is_refused(name):
    with pytest.raises(InputError, match="did you mean 'random_state'"):
        installed().create(name).setHyperparameters({"randon_state": 1})


def test_two_names_for_one_parameter_must_agree():
    with pytest.raises(InputError, match="eta is another name for learning_rate"):
        installed().create("XGBoost").setHyperparameters({"learning_rate": 0.1, "eta": 0.2})


@pytest.mark.parametrize("name", ["RandomForest", "LightGBM"])
def test_class_weights_follow_the_class_codes_when_one_is_absent(name):
    x, y = np.tile([0, 0, 0, 1], 100), np.tile([1, 1, 2, 1], 100)
    model = small(name)
    model.setHyperparameters({"class_weight": {"0": 99, "2": 9}})
    assert fit(model, [x], y, [2], classes=3).predict([[0, 1]]).tolist() == [2, 1]
    model.setHyperparameters({"class_weight": {"yes": 9}})
    with pytest.raises(InputError, match="'yes'; use the codes 0 to 2"):
        fit(model, [x], y, [2], classes=3)


@every_peer
def test_weights_count(name):
    x, y = np.tile([0, 0, 0, 1], 100), np.tile([0, 0, 1, 0], 100)
    model = fit(small(name), [x], y, [2], weights=np.where(y == 1, 9e-9, 1e-9))
    assert model.predict([[0, 1]]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("name", "distribution", "path", "quiet"),
    [
        ("SklearnAdaBoost", "scikit-learn", "sklearn.ensemble:AdaBoostClassifier", {}),
        ("RandomForest", "scikit-learn", "sklearn.ensemble:RandomForestClassifier", {}),
        ("ExtraTrees", "scikit-learn", "sklearn.ensemble:ExtraTreesClassifier", {}),
        ("Bagging", "scikit-learn", "sklearn.ensemble:BaggingClassifier", {}),
        (
            "HistGradientBoosting",
            "scikit-learn",
            "sklearn.ensemble:HistGradientBoostingClassifier",
            {},
        ),
        ("LightGBM", "lightgbm", "lightgbm:LGBMClassifier", {"verbose": -1, "n_jobs": 1}),
        ("XGBoost", None, "xgboost:XGBClassifier", {}),
        (
            "CatBoost",
            "catboost",
            "catboost:CatBoostClassifier",
            {"allow_writing_files": False, "verbose": False, "thread_count": 1},
        ),
    ],
)
def test_defaults_are_the_librarys_and_leave_no_trace(
    name, distribution, path, quiet, tmp_path, monkeypatch, capfd
):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(1)
    X = rng.normal(size=(3, 120))
    y = (X[0] + rng.normal(size=120) > 0).astype(int)
    model = fit(installed().create(name), X, y, [0, 0, 0])
    probabilities = model.predict_proba(X)
    assert tuple(capfd.readouterr()) == ("", "")
    assert not any(tmp_path.iterdir())

    module, attribute = path.split(":")
    direct = getattr(import_module(module), attribute)(random_state=0, **quiet).fit(X.T, y)
    assert probabilities == pytest.approx(direct.predict_proba(X.T), abs=1e-6)
    if distribution:
        assert model.getVersion() == metadata.version(distribution)


@every_peer
@pytest.mark.parametrize("value", [-2, True, "many", float("inf"), [1]])
def test_a_bad_hyperparameter_is_named_and_changes_nothing(name, value):
    model = installed().create(name)
    before = model.getHyperparameters()
    for key in {"n_estimators", "max_iter", "learning_rate", "random_state"} & before.keys():
        with pytest.raises(InputError, match=key):
            model.setHyperparameters({key: value})
    assert model.getHyperparameters() == before


def test_hyperparameters_reach_the_library():
    model = installed().create("SklearnAdaBoost")
    model.setHyperparameters({"base_max_depth": np.int64(2), "learning_rate": 1})
    assert fit(model, [[0, 1]], [0, 1], [0]).getModel().estimator.max_depth == 2
    with pytest.raises(InputError, match="n_estimators"):
        model.setHyperparameters({"n_estimators": 2.9})


def test_a_librarys_refusal_is_an_input_error():
    with pytest.raises(InputError, match=r"SklearnAdaBoost failed: .* worse than random"):
        fit(small("SklearnAdaBoost"), [[0, 0, 1, 1], [0, 1, 0, 1]], [0, 1, 1, 0], [0, 0])


def test_a_class_of_one_row_does_not_stop_a_large_fit():
    y = np.r_[np.tile([0, 1], 5001), 2]
    assert fit(small("HistGradientBoosting"), [y], y, [0], classes=3).score([y], y) > 0.99


def test_catboost_obeys_the_thread_limit(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    model = fit(small("CatBoost"), [[0, 1] * 5000], [0, 1] * 5000, [0])
    assert model.getModel().get_params()["thread_count"] == 1


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "lightgbm", None)
    with pytest.raises(InputError, match=r"LightGBM is not installed.*platform-plugins\[peers\]"):
        installed().create("LightGBM")


def test_the_extra_is_satisfied_by_a_users_own_xgboost():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    names = [re.match(r"[\w-]+", line)[0] for line in project["optional-dependencies"]["peers"]]
    assert [name for name in names if "xgboost" in name] == ["xgboost"]


def test_registering_imports_no_library():
    program = (
        "import sys; from platform_plugins.registry import installed;"
        "assert 'CatBoost' in installed().names();"
        "assert not {'sklearn', 'scipy', 'pandas', 'catboost', 'msgspec'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
