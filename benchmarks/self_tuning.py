"""What else AdaBoostAuto must do well: `python -m benchmarks.self_tuning`."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean, median

import click
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss

from benchmarks.public_data import load, splits, table_paths
from benchmarks.timing import Table, duration, seconds, times, wall_seconds
from platform_plugins.datasets import Dataset
from platform_plugins.sklearn import AdaBoostAutoClassifier

_ROWS = 3_000
_RARE = 0.15


def auto(data: Dataset, n_jobs: int = 1) -> AdaBoostAutoClassifier:
    categorical = [name in data.categories for name in data.features]
    return AdaBoostAutoClassifier(categorical_features=categorical, n_jobs=n_jobs)


def _loss(data: Dataset, test, X, rows, **given) -> float:
    model = auto(data).fit(X, data.y[rows], **given)
    return log_loss(data.y[test], model.predict_proba(data.X.T[test]), labels=model.classes_)


def repeats(tables: list[Dataset]) -> None:
    """In a snapshot, each number is off by about 1%."""
    table = Table(
        "Log loss, over that of the plain rows",
        ["Table", "Twice", "30% again", "Three snapshots, with groups"],
    )
    rng, ratios = np.random.default_rng(0), []
    for data in tables:
        losses, X = np.zeros(4), data.X.T
        noise = [0.01 * (name not in data.categories) for name in data.features]
        for train, test in splits(data, _ROWS):
            again = np.append(train, train[: len(train) * 3 // 10])
            for kind, rows in enumerate([train, np.tile(train, 2), again]):
                losses[kind] += _loss(data, test, X[rows], rows)
            rows = np.tile(train, 3)
            losses[3] += _loss(
                data, test, X[rows] * rng.normal(1, noise, X[rows].shape), rows, groups=rows
            )
        ratios.append(losses[1:] / losses[0])
        table.row([data.name, *(f"{ratio:.3f}" for ratio in ratios[-1])])
    table.row(["Geometric mean", *(f"{geometric_mean(r):.3f}" for r in np.transpose(ratios))])


def rare_classes(tables: list[Dataset]) -> None:
    table = Table("The rarest class", ["Table", "Rate in training, %", "Predicted on new rows, %"])
    for data in tables:
        rarest, rates = np.bincount(data.y).argmin(), []
        if np.mean(data.y == rarest) > _RARE:
            continue
        for train, test in splits(data, 20_000):
            predicted = auto(data).fit(data.X.T[train], data.y[train]).predict_proba(data.X.T[test])
            rates.append([np.mean(data.y[train] == rarest), predicted[:, rarest].mean()])
        table.row([data.name, *(f"{100 * rate:.2f}" for rate in np.mean(rates, axis=0))])


def costs(tables: list[Dataset]) -> None:
    headings = ["Fit", "Two threads", "Predict, forest's / ours", "One row", "Trees", "File, MB"]
    table, figures = Table("Costs", ["Table", *headings]), []
    for data in tables:
        train, test = splits(data, _ROWS)[0]
        X, y, new = data.X.T[train], data.y[train], data.X.T[test]
        one, two = (wall_seconds(partial(auto(data, n).fit, X, y), 2) for n in (1, 2))
        model, forest = auto(data).fit(X, y), RandomForestClassifier(random_state=0).fit(X, y)
        leads = [
            seconds(partial(forest.predict_proba, rows))
            / seconds(partial(model.predict_proba, rows))
            for rows in (new, new[:1])
        ]
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "model"))
            size = path.stat().st_size / 1e6
        figures.append([one, one / two, *leads, len(model.estimator_weights_), size])
        table.row([data.name, *_costs(*figures[-1])])
    table.row(["Median", *_costs(*map(median, zip(*figures, strict=True)))])


def _costs(
    fit: float, gain: float, many: float, one: float, trees: float, size: float
) -> list[str]:
    return [duration(fit), times(gain), times(many), times(one), f"{trees:,.0f}", f"{size:.1f}"]


def wide(_: list[Dataset]) -> None:
    table = Table("120 rows x 4,000 features", ["Features that matter", "Fit", "Over a forest's"])
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    for informative in (0, 20, 400):
        X = rng.normal(size=(120, 4000)) + np.outer(y, np.arange(4000) < informative)
        ours = seconds(partial(AdaBoostAutoClassifier(n_jobs=1).fit, X, y))
        theirs = seconds(partial(RandomForestClassifier().fit, X, y))
        table.row([informative, duration(ours), times(ours / theirs)])


SECTIONS: dict[str, Callable[[list[Dataset]], None]] = {
    section.__name__: section for section in (repeats, rare_classes, costs, wide)
}


@click.command()
@click.argument("sections", type=click.Choice(list(SECTIONS)), nargs=-1)
@click.option("--design", is_flag=True, help="On the tables that shaped it, not those set aside.")
def main(sections: tuple[str, ...], design: bool) -> None:
    tables = list(map(load, table_paths(set_aside=not design)))
    for name in sections or SECTIONS:
        SECTIONS[name](tables)


if __name__ == "__main__":
    main()
