"""AdaBoostAuto beside the peers' defaults on public data: `python -m benchmarks.accuracy`."""

from collections.abc import Iterable
from statistics import geometric_mean

import click
import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import softmax

from benchmarks.public_data import SEED, data_folder, load, splits, table_paths, timed_fit
from benchmarks.timing import Table
from platform_plugins.arrays import Floats
from platform_plugins.core.folds import Rows, stratified_k_fold
from platform_plugins.datasets import Dataset
from platform_plugins.harness.scores import SCORES

_BOOSTERS = ["CatBoost", "LightGBM", "XGBoost", "HistGradientBoosting"]
_TEMPERED = ", one temperature"
_TEMPERATURE_FOLDS = 3
_SMALL, _LEAST_LARGE, _LARGE = 3_000, 6_000, 20_000  # training rows
_FLOOR = 0.005  # added to both log losses, so that a nearly solved table cannot decide the mean
_SLOWEST = "fars", "kropt"  # on which CatBoost takes minutes


def tempered(probabilities: Floats, log_sharpness: float) -> Floats:
    return softmax(np.exp(log_sharpness) * np.log(probabilities.clip(1e-300)), axis=1)


def out_of_fold_sharpness(name: str, data: Dataset, rows: Rows) -> tuple[float, float]:
    """The logarithm of the best one, and the seconds that its fits took."""
    folds, parts, spent = stratified_k_fold(data.y[rows], _TEMPERATURE_FOLDS, SEED), [], 0.0
    for fold in range(_TEMPERATURE_FOLDS):
        model, seconds = timed_fit(name, data, rows[folds.train(fold)])
        parts.append(model.predict_proba(data.X[:, rows[folds.test(fold)]]))
        spent += seconds
    y, held_out = data.y[rows[folds.order]], np.vstack(parts)
    best = minimize_scalar(
        lambda x: SCORES["log-loss"].compute(y, tempered(held_out, x)), bounds=(-4, 2)
    )
    return best.x, spent


def measure(data: Dataset, size: int | None, names: list[str], temper: bool) -> dict[str, Floats]:
    """For each model: log loss, AUC, accuracy and seconds to fit, as means over the splits."""
    figures: dict[str, list[list[float]]] = {}
    for train, test in splits(data, size):
        for name in names:
            model, seconds = timed_fit(name, data, train)
            answers = {name: (model.predict_proba(data.X[:, test]), seconds)}
            if temper and name in _BOOSTERS:
                sharpness, more = out_of_fold_sharpness(name, data, train)
                answers[name + _TEMPERED] = tempered(answers[name][0], sharpness), seconds + more
            for label, (probabilities, spent) in answers.items():
                scores = (SCORES[s] for s in ("log-loss", "roc-auc-ovr", "accuracy"))
                found = [score.compute(data.y[test], probabilities) for score in scores]
                figures.setdefault(label, []).append([*found, spent])
    return {label: np.mean(rows, axis=0) for label, rows in figures.items()}


def compare(
    title: str, tables: Iterable[Dataset], size: int | None, names: list[str], temper: bool
):
    """Against the second of `names`."""
    rival, results = names[1], []
    each = Table(
        title, ["Table", "Log loss", f"{rival}'s", "AUC", "Its", "Accuracy", "Its", "Fit, s", "Its"]
    )
    for data in tables:
        results.append(found := measure(data, size, names, temper))
        pairs = np.transpose([found[names[0]], found[rival]])
        each.row([data.name, *(f"{figure:.4g}" for figure in pairs.flat)])

    headings = [f"Log loss / {rival}'s", "Tables won", "AUC, %", "Accuracy, %", f"Fit / {rival}'s"]
    means = Table(f"{title}: means of {len(results)}", ["Model", *headings])
    theirs = np.array([found[rival] for found in results]).T
    for label in results[0]:
        losses, areas, accuracies, seconds = np.array([found[label] for found in results]).T
        means.row(
            [
                label,
                f"{geometric_mean((losses + _FLOOR) / (theirs[0] + _FLOOR)):.3f}",
                np.count_nonzero(losses < theirs[0]) if label != rival else "",
                f"{100 * np.nanmean(areas):.2f}",
                f"{100 * accuracies.mean():.2f}",
                f"{geometric_mean(seconds / theirs[3]):.3f}",
            ]
        )


@click.command()
@click.argument("suite", type=click.Choice(["set-aside", "design", "arff"]), default="set-aside")
@click.option("--all-peers", is_flag=True, help="Every peer, and each booster with a temperature.")
def main(suite: str, all_peers: bool) -> None:
    if suite == "arff":
        files = map(load, sorted(data_folder("arff").glob("*.arff")))
        names = ["AdaBoostAuto", "RandomForest", *_BOOSTERS[1:] * all_peers]
        compare("ARFF files", files, None, names, all_peers)
        return
    names = ["AdaBoostAuto", *([*_BOOSTERS, "RandomForest"] if all_peers else _BOOSTERS[:1])]
    paths = table_paths(suite == "set-aside")
    tables = [load(path) for path in paths if not path.name.startswith(_SLOWEST)]
    compare(f"Up to {_SMALL:,} training rows", tables, _SMALL, names, all_peers)
    large = [data for data in tables if len(splits(data, _LARGE)[0][0]) >= _LEAST_LARGE]
    compare(f"{_LEAST_LARGE:,} to {_LARGE:,} training rows", large, _LARGE, names, all_peers)


if __name__ == "__main__":
    main()
