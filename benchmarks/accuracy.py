"""AdaBoostAuto beside the peers' defaults on public data: `python -m benchmarks.accuracy`."""

from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.stats import rankdata

from benchmarks.public_data import data_folder, timed_fit
from benchmarks.timing import Table, times
from platform_plugins.datasets import Catalogue, Dataset, WorkspaceSettings
from platform_plugins.harness.folds import stratified_k_fold
from platform_plugins.harness.scores import SCORES

_MODELS = ["AdaBoostAuto", "RandomForest", "HistGradientBoosting", "LightGBM", "XGBoost"]
_FOLDS, _SEED = 5, 271


def load(path: Path) -> Dataset:
    catalogue = Catalogue(path.parent, WorkspaceSettings())
    return catalogue.load(path, "A.A8" if path.stem == "enron-sparse" else None)  # of 53 classes


def cross_validate(name: str, data: Dataset) -> list[float]:
    """Accuracy, log loss and seconds to fit, each a mean over the folds."""
    folds, figures = stratified_k_fold(data.y, _FOLDS, _SEED), []
    for fold in range(_FOLDS):
        model, seconds = timed_fit(name, data, folds.train(fold))
        test = folds.test(fold)
        y, probabilities = data.y[test], model.predict_proba(data.X[:, test])
        scores = (SCORES[name].compute(y, probabilities) for name in ("accuracy", "log-loss"))
        figures.append((*scores, seconds))
    return list(np.mean(figures, axis=0))


def main() -> None:
    paths, results = sorted(data_folder("arff").glob("*.arff")), []
    table = Table("Accuracy, % / log loss", ["Data set", *_MODELS, "Fit / forest's"])
    for data in map(load, paths):
        figures = [cross_validate(name, data) for name in _MODELS]
        cells = [f"{100 * right:.2f} / {loss:.3f}" for right, loss, _ in figures]
        table.row([data.name, *cells, times(figures[0][2] / figures[1][2])])
        results.append(figures)

    accuracies, losses, seconds = np.transpose(results)  # each is models x data sets
    right, loss = 100 * accuracies.mean(axis=1), losses.mean(axis=1)
    rank = rankdata(-accuracies.round(6), axis=0).mean(axis=1)  # rounding must not break a tie
    slowness = [geometric_mean(own / seconds[1]) for own in seconds]
    table = Table("Means", ["Model", "Accuracy, %", "Rank", "Log loss", "Fit / forest's"])
    for i, name in enumerate(_MODELS):
        table.row([name, f"{right[i]:.2f}", f"{rank[i]:.2f}", f"{loss[i]:.3f}", times(slowness[i])])

    table = Table("Targets", ["Target", "Met"])
    for target, met in {
        "Mean accuracy at least each peer's": right[0] >= right[1:].max(),
        "Mean rank at least as good as each peer's": rank[0] <= rank[1:].min(),
        "Mean log loss at least 10% below the best peer's": loss[0] <= 0.9 * loss[1:].min(),
        "Fit at most 3x RandomForest's": slowness[0] <= 3,
    }.items():
        table.row([target, "yes" if met else "**no**"])


if __name__ == "__main__":
    main()
