"""Speed through the public API, beside the peers: `python -m benchmarks [SECTION ...]`."""

import platform
from importlib import import_module

import click

from benchmarks import (
    against_peers,
    breadth,
    experiments,
    prediction,
    reading,
    scaling,
    tradeoff,
    workloads,
)
from benchmarks.timing import Summary
from platform_plugins.core.native import supported_kernels

_SECTIONS = {
    section.__name__: section
    for section in [
        against_peers.boosting,
        against_peers.trees,
        against_peers.mdlp,
        prediction.prediction,
        prediction.one_row,
        prediction.blends,
        prediction.shapley,
        tradeoff.tradeoff,
        scaling.threads,
        scaling.growth,
        scaling.memory,
        scaling.classes,
        scaling.sparse,
        scaling.kernels,
        breadth.inputs,
        breadth.features,
        breadth.commands,
        reading.reading,
        experiments.start_up,
        experiments.many_classes,
        experiments.peeled_columns,
    ]
}
_QUICK = "boosting", "prediction", "mdlp", "start_up"
_QUICK_WORK = 1_000_000


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(_SECTIONS)))
@click.option("--quick", is_flag=True, help="The main sections, on the smaller workloads.")
def main(sections: tuple[str, ...], quick: bool) -> None:
    if quick:
        workloads.most_work = _QUICK_WORK
    packages = ["numpy", "sklearn", "lightgbm", "xgboost", "catboost", "fimdlp"]
    print(f"{platform.machine()}, {supported_kernels()[-1]}, Python {platform.python_version()}")
    print(", ".join(f"{name} {import_module(name).__version__}" for name in packages))
    summary = Summary()
    for name in sections or (_QUICK if quick else _SECTIONS):
        _SECTIONS[name](summary)
    summary.report()


if __name__ == "__main__":
    main()
