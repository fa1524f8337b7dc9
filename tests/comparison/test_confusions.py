"""Scores, precision and recall from the stored confusion matrices."""

import tracemalloc

import numpy as np
import openpyxl
import pytest
from sklearn import metrics

from tests.comparison.folders import compared, do, invoke, refusal, write_run

LABELS = ["a", "b", "never predicted", "never tested"]
ORACLES = {
    "accuracy": metrics.accuracy_score,
    "balanced-accuracy": metrics.balanced_accuracy_score,
    "f1-macro": lambda y, predicted: metrics.f1_score(y, predicted, average="macro"),
}


def write_predictions(folder, form):
    """Returns each fold's true and predicted classes."""
    rng = np.random.default_rng(5)
    folds = [(rng.choice([0, 1, 2], 30), rng.choice([0, 1, 3], 30)) for _ in range(5)]
    matrices = [metrics.confusion_matrix(*fold, labels=range(4)) for fold in folds]
    each = {"confusion_matrices": [dict(zip(LABELS, m.tolist(), strict=True)) for m in matrices]}
    if form == "cells":
        cells = [np.column_stack([*m.nonzero(), m[m > 0]]).tolist() for m in matrices]
        each = {"confusion_matrices": [], "labels": LABELS, "confusion_cells": cells}
    write_run(folder, "A", [1.5], each=each, score_name="log-loss")
    return folds


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("form", ["matrices", "cells"])
@pytest.mark.parametrize("score", ORACLES)
def test_a_computed_score_is_scikit_learns(tmp_path, form, score):
    expected = [ORACLES[score](*fold) for fold in write_predictions(tmp_path, form)]
    result = compared(tmp_path, "-s", score)["entries"]["A"]["results"]["set00"]
    assert result["score"] == pytest.approx(np.mean(expected))
    assert result["deviation"] == pytest.approx(np.std(expected, ddof=1))


@pytest.mark.parametrize("form", ["matrices", "cells"])
def test_precision_and_recall_are_scikit_learns(tmp_path, form):
    y, predicted = np.hstack(write_predictions(tmp_path, form))
    precision, recall, _, tested = metrics.precision_recall_fscore_support(
        y, predicted, zero_division=np.nan
    )
    expected = np.column_stack([tested, precision, recall])
    classes = compared(tmp_path)["entries"]["A"]["results"]["set00"]["classes"]
    assert list(classes) == LABELS
    np.testing.assert_allclose(np.array([[*c.values()] for c in classes.values()], float), expected)

    shown = invoke(tmp_path, "--excel", "--html", "--tex", "--markdown").output
    _, *rows = openpyxl.load_workbook(tmp_path / "comparison.xlsx")["Classes"].values
    np.testing.assert_allclose(np.array([row[3:] for row in rows[:4]], float), expected)
    pages = [(tmp_path / f"comparison.{kind}").read_text() for kind in ("html", "tex", "md")]
    assert all(f"{precision[0]:.3f} / {recall[0]:.3f}" in text for text in [shown, *pages])


def test_a_computed_score_is_what_run_would_have_stored(tmp_path):
    for folder, score in {"loss": "log-loss", "f1": "f1-macro"}.items():
        do(f"run -m DecisionTree -d wine --seeds 1 2 -s {score} --folder {tmp_path / folder}")
    computed, stored = (compared(tmp_path / name, "-s", "f1-macro") for name in ("loss", "f1"))
    means = [report["entries"]["DecisionTree"]["mean_score"] for report in (computed, stored)]
    assert means[0] == pytest.approx(means[1], abs=1e-15)
    assert "computed from each fold's stored confusion matrix" in computed["notes"][0]


def test_runs_of_another_score_join_but_never_stand_in_the_way(tmp_path):
    write_run(tmp_path, "Stored", [0.5], score_name="f1-macro")
    write_run(tmp_path, "Computed", [0.5])
    write_run(tmp_path, "OtherFolds", [0.5], folds=10)
    write_run(tmp_path, "NoMatrices", [0.5], each={"confusion_matrices": []})
    report = compared(tmp_path, "-s", "f1-macro")
    assert list(report["mean_ranks"]) == ["Computed", "Stored"]
    assert all(name in " ".join(report["notes"]) for name in ("OtherFolds", "NoMatrices"))
    assert compared(tmp_path, "-s", "f1-macro", "-m", "OtherFolds")["folds"] == 10


@pytest.mark.parametrize(
    "damage",
    [
        {"confusion_matrices": [{"a": [1], "b": [1, 2]}] * 5},
        {"confusion_matrices": [{"a": [-1]}] * 5},
        {"confusion_matrices": [{"a": [0]}] * 5},
        {"confusion_matrices": [{"a": [1]}, {"b": [1]}]},
        {"confusion_matrices": [{}] * 5},
        {"confusion_matrices": "none"},
        {"labels": ["a"], "confusion_cells": [[[0, 1, 5]]] * 5},
        {"labels": ["a"], "confusion_cells": [[]] * 5},
    ],
)
def test_unsound_matrices_give_no_score_and_cost_nothing_else(tmp_path, damage):
    write_run(tmp_path, "A", [0.5], each=damage)
    assert "no result matches --score f1-macro" in refusal(tmp_path, "-s", "f1-macro")
    assert compared(tmp_path, "--html", "--excel")["entries"]["A"]["mean_score"] == 0.5


def test_memory_is_not_quadratic_in_the_classes(tmp_path):
    classes = 10_000  # one matrix would take 800 MB
    cells = [[code, code + (code == 7), 1] for code in range(classes)]
    each = {"labels": [f"c{code}" for code in range(classes)], "confusion_cells": [cells] * 2}
    write_run(tmp_path, "A", [0.5], each=each | {"confusion_matrices": []}, folds=2)
    tracemalloc.start()
    try:
        shown = invoke(tmp_path, "-s", "balanced-accuracy", "--html").output
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 80e6
    assert "set00 0.9999±0.000" in " ".join(shown.split())
    assert "c7 - / 0.000" in " ".join(shown.split())
    assert "c7 taken for c8: 2" in (tmp_path / "comparison.html").read_text()
