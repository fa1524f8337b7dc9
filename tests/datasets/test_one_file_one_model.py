"""`run`, `train` then `load`, and the scikit-learn face on pandas' reading fit one model."""

import numpy as np
import pandas as pd
import pytest

from platform_plugins import load, registry, sklearn
from platform_plugins.harness.folds import partition

LABELS = {
    "words": ["apple", "pear", "fig", "date"],
    "whole numbers": ["10", "9", "-1"],
    "floats": ["2.0", "1.0", "10.0"],
    "booleans": ["TRUE", "FALSE", "TRUE"],
}


def untidy_file(labels):
    """Few rows of few values, so that many ties follow the codes."""
    rng = np.random.default_rng(0)
    choices = {
        "colour": ["red", "green", "blue", ""],
        "garage": ["Detached", "None", "Attached", "Shared"],
        "ripe": ["true", "FALSE", "True"],
        "day": ["2021-03-01", "2020-12-31", "2021-01-15", ""],
        "amount": ["1.5", "20", "3", " "],
        "size": ["1", "2", "NA", "inf"],
        "kind": labels,
    }
    rows = zip(*(rng.choice(values, 90) for values in choices.values()), strict=True)
    return "\n".join(map(",".join, [choices, *rows]))


@pytest.mark.parametrize("name", ["DecisionTree", "AdaBoost", "AdaBoostAuto"])
@pytest.mark.parametrize("labels", LABELS)
def test_every_way_in_gives_the_same_probabilities_and_labels(catalogue, command, name, labels):
    dataset = catalogue({"t.csv": untidy_file(LABELS[labels])}).load("t.csv")
    evaluated = registry.installed().create(name)
    evaluated.fit(dataset.X, dataset.y, dataset.features, dataset.class_name, dataset.states())
    command("train", "t.csv", "-o", "model", "-m", name)
    X = pd.read_csv("t.csv")
    y = X.pop("kind")
    trained = load("model")
    # The faces' default depths differ, as scikit-learn's and the platform's do.
    fitted = getattr(sklearn, f"{name}Classifier")(**trained.get_params()).fit(X, y)
    for model in trained, fitted:
        assert (model.predict_proba(X) == evaluated.predict_proba(dataset.X)).all()
    assert trained.predict(X).dtype == fitted.predict(X).dtype
    assert trained.predict(X).tolist() == fitted.predict(X).tolist()


def test_folds_and_result_files_keep_the_order_of_first_appearance(catalogue, run):
    dataset = catalogue({"t.csv": untidy_file(LABELS["words"])}).load("t.csv")
    y, labels = pd.factorize(pd.read_csv("t.csv")["kind"])
    assert dataset.labels == sorted(labels) != list(labels)
    folds = partition(y.astype(np.int32), 5, 271, stratified=True)
    for fold, matrix in enumerate(run("t.csv")["confusion_matrices"]):
        assert list(matrix) == list(labels)
        assert list(map(sum, matrix.values())) == np.bincount(y[folds.test(fold)]).tolist()
