import math

import numpy as np
import pytest
from sklearn import metrics

from platform_plugins.harness import scores
from platform_plugins.harness.scores import SCORES, Predictions


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("cells_at_once", [30, 1000])
def test_scores_with_ties_zeros_and_absent_classes(seed, cells_at_once, monkeypatch):
    monkeypatch.setattr(scores, "_CELLS_AT_ONCE", cells_at_once)
    rng = np.random.default_rng(seed)
    classes = 2 + seed % 4
    y = rng.integers(max(2, classes - seed % 3), size=40, dtype=np.int32)
    probabilities = rng.multinomial(4, np.ones(classes) / classes, size=40) / 4
    predicted, every = probabilities.argmax(axis=1), list(range(classes))
    areas = [metrics.roc_auc_score(y == k, probabilities[:, k]) for k in np.unique(y)]
    expected = {
        "accuracy": metrics.accuracy_score(y, predicted),
        "roc-auc-ovr": np.mean(areas),
        "balanced-accuracy": metrics.balanced_accuracy_score(y, predicted),
        "f1-macro": metrics.f1_score(y, predicted, average="macro"),
        "log-loss": metrics.log_loss(y, probabilities, labels=every),
    }
    assert {n: s.compute(y, probabilities) for n, s in SCORES.items()} == pytest.approx(expected)
    counts = metrics.confusion_matrix(y, predicted, labels=every)
    cells = Predictions(y, classes, lambda rows: probabilities[rows]).confusion_cells()
    assert cells == [(*cell, count) for cell, count in np.ndenumerate(counts) if count]


def test_auc_of_one_class_is_undefined():
    assert math.isnan(SCORES["roc-auc-ovr"].compute(np.int32([1, 1]), np.full((2, 2), 0.5)))
