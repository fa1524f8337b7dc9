"""`run`, `train` then `load`, and an estimator on `pandas.read_csv` fit the same model."""

import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_array_equal

import platform_plugins
import platform_plugins.sklearn
from platform_plugins import Smoothing, load
from platform_plugins.cli import main
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.harness.design import Design

ROWS = 120
LABELS = {"numbers": [10, 9, -1], "truths": [True, False, False], "words": ["b", "C", "a"]}


def write_table(labels):
    """Few values, so that many tests tie, in an order that is not the sorted one."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "garage": rng.choice(["Detached", "None", "Attached", "Open"], ROWS),
            "smoker": rng.choice(["TRUE", "FALSE"], ROWS),
            "colour": rng.choice(["red", "", "blue"], ROWS),
            "age": rng.choice(["31", "NA", "4.5", "70"], ROWS),
            "day": rng.choice(["2021-03-01", "2020-12-31", "2021-01-15"], ROWS),
        }
    )
    table["kind"] = np.array(labels, object)[
        (table["garage"].str.len() + rng.integers(2, size=ROWS)) % 3
    ]
    table.to_csv("table.csv", index=False)


@pytest.mark.parametrize("labels", LABELS.values(), ids=LABELS)
@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("DecisionTree", {"max_depth": None}),
        ("AdaBoost", {"base_max_depth": 2, "min_weight_fraction_leaf": 0.01}),
        ("AdaBoostAuto", {"max_estimators": 16}),
    ],
)
def test_every_way_in_gives_the_same_bits_and_labels(name, given, labels, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(labels)
    given = given | {"class_weight": {labels[0]: 3}}
    as_typed = json.dumps(given)
    X = pd.read_csv("table.csv")
    y = X.pop("kind")
    estimator = getattr(platform_plugins.sklearn, f"{name}Classifier")(**given).fit(X, y)
    expected = estimator.predict_proba(X)

    arguments = ["train", "table.csv", "-o", "model", "-m", name.lower()]
    assert CliRunner().invoke(main, [*arguments, "--hyperparameters", as_typed]).exit_code == 0
    trained = load("model")
    for table in X, pd.read_csv("table.csv", dtype=str, keep_default_na=False).iloc[:, :-1]:
        assert_array_equal(trained.predict_proba(table), expected)
        assert repr(trained.predict(table)) == repr(estimator.predict(table))

    dataset, rows = Catalogue(".", read_settings(".")).load("table.csv"), np.arange(ROWS)
    design = Design(2, True, (0,), False, "mdlp", Smoothing.NONE, "accuracy")
    model = getattr(platform_plugins, name)(**json.loads(as_typed))
    assert_array_equal(
        design.prepare(dataset, rows, rows).fit(model).predict_proba(dataset.X), expected
    )


@pytest.mark.parametrize("smoothing", Smoothing)
def test_train_smooths_a_tree_as_run_does(smoothing, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(LABELS["words"])
    arguments = f"train table.csv -o model -m DecisionTree --smooth-strat {smoothing.name}"
    assert CliRunner().invoke(main, arguments.split()).exit_code == 0
    dataset, rows = Catalogue(".", read_settings(".")).load("table.csv"), np.arange(ROWS)
    fold = Design(2, True, (0,), False, "mdlp", smoothing, "accuracy").prepare(dataset, rows, rows)
    assert_array_equal(
        load("model").predict_proba(pd.read_csv("table.csv").iloc[:, :-1]),
        fold.fit(platform_plugins.DecisionTree()).predict_proba(dataset.X),
    )
