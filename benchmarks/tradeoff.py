"""Fit time against accuracy. A gradient booster learns more in a round, so speed alone misleads."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks import workloads
from benchmarks.contenders import BOOSTERS, ours
from benchmarks.timing import Summary, Table, duration, seconds
from benchmarks.workloads import Workload

_CHART = Path("build/time-against-accuracy.png")
_DEPTHS = 1, 3, 6
_FITS = {"ours": ours, **BOOSTERS}


def tradeoff(summary: Summary) -> None:
    sets = [*list(workloads.real())[1:3], workloads.generated(30_000, 20, 2)]
    headings = ["Workload", "Model", *(f"Depth {depth}" for depth in _DEPTHS)]
    table = Table("Accuracy on a held-out quarter, and fit time", headings)
    figure = Figure(figsize=(11, 3.6), layout="constrained")
    for data, axes in zip(sets, figure.subplots(1, len(sets)), strict=True):
        held_out = np.random.default_rng(0).random(data.rows) < 0.25
        train, test = (
            Workload(data.name, np.ascontiguousarray(data.X[:, rows]), data.y[rows])
            for rows in (~held_out, held_out)
        )
        for name, fit in _FITS.items():
            costs, scores = [], []
            for depth in _DEPTHS:
                models = []
                costs.append(seconds(lambda: models.append(fit(train, depth))))  # noqa: B023
                predicted = models[0].predict(test.X if fit is ours else test.samples)
                scores.append(np.mean(predicted.ravel() == test.y))
            cells = (
                f"{score:.1%} in {duration(cost)}"
                for score, cost in zip(scores, costs, strict=True)
            )
            table.row([data, name, *cells])
            axes.plot(costs, scores, "o-", label=name, linewidth=3 if fit is ours else 1.2)
        axes.set(xscale="log", title=str(data), xlabel="seconds to fit 100 rounds")
        axes.grid(alpha=0.25)
    figure.axes[0].set_ylabel(f"accuracy at depths {', '.join(map(str, _DEPTHS))}")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(),
        loc="outside upper center",
        ncols=5,
        frameon=False,
    )
    _CHART.parent.mkdir(exist_ok=True)
    figure.savefig(_CHART, dpi=110)
    print(f"\nThe chart is in {_CHART}.")
