"""Speed through the public API, beside the peers: `python -m benchmarks [SECTION ...]`."""

import platform
from importlib import import_module

import click

from benchmarks import against_peers, breadth, prediction, scaling, tradeoff
from benchmarks.timing import Targets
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
    ]
}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(_SECTIONS)))
def main(sections: tuple[str, ...]) -> None:
    packages = ["numpy", "sklearn", "lightgbm", "xgboost", "catboost", "fimdlp"]
    print(f"{platform.machine()}, {supported_kernels()[-1]}, Python {platform.python_version()}")
    print(", ".join(f"{name} {import_module(name).__version__}" for name in packages))
    targets = Targets()
    for name in sections or _SECTIONS:
        _SECTIONS[name](targets)
    targets.report()


if __name__ == "__main__":
    main()
