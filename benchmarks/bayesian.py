"""Our Bayesian models beside the platform's: `python -m benchmarks.bayesian PATH_OF_B_MAIN`."""

import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.public_data import data_folder
from platform_plugins.datasets import Catalogue, read_settings
from platform_plugins.harness.discretizers import DISCRETIZERS, bins_of

MODELS = ("TAN", "KDB", "AODE", "BoostAODE")
OPTIONS = "-d all --discretize --stratified -f 5 --seeds 271 --no-train-score --quiet --title t"


def write_discretized(source: Path, folder: Path) -> None:
    """The workspace with its bins as categories, so that no time goes to discretizing."""
    shutil.copyfile(source / "env", folder / ".env")
    (folder / "datasets").mkdir()
    catalogue = Catalogue(source, read_settings(source))
    for name in catalogue.names():
        data = catalogue.load(name)
        X = data.X.astype(np.float32)
        rows = np.vstack([bins_of(X, DISCRETIZERS["mdlp"].thresholds(X, data.y)), data.y]).T
        header = [f"@attribute {column} integer" for column in [*data.features, "class"]]
        text = "\n".join([f"@relation {name}", *header, "@data"])
        np.savetxt(folder / "datasets" / f"{name}.arff", rows, "%d", ",", header=text, comments="")
    listing = "".join(f"{name};class;none\n" for name in catalogue.names())
    (folder / "datasets" / "all.txt").write_text(listing)


def fold_seconds(command: list[str], model: str, folder: Path) -> dict[str, float]:
    """For each data set, the median of its folds' recorded training plus test times."""
    results = tempfile.mkdtemp(dir=folder)
    arguments = [*command, "-m", model, *OPTIONS.split(), "--folder", f"{results}/"]
    subprocess.run(arguments, cwd=folder, check=True, capture_output=True)
    [path] = Path(results).glob("results_*.json")
    return {
        result["dataset"]: statistics.median(np.add(result["times_train"], result["times_test"]))
        for result in json.loads(path.read_text())["results"]
    }


@click.command()
@click.argument("b_main", type=click.Path(exists=True, resolve_path=True))
def main(b_main: str) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_discretized(data_folder("platform"), folder)
        for model in MODELS:
            theirs = fold_seconds([b_main], model, folder)
            ours = fold_seconds(["platform-plugins", "run", "-j", "1"], model, folder)
            ratios = [theirs[dataset] / ours[dataset] for dataset in theirs]
            for dataset, ratio in zip(theirs, ratios, strict=True):
                times = f"{theirs[dataset] * 1e3:8.1f} ms {ours[dataset] * 1e3:6.2f} ms"
                print(f"{model:10} {dataset:16} {times} {ratio:6.0f}x")
            mean = statistics.geometric_mean(ratios)
            print(f"{model}: least {min(ratios):.0f}x, geometric mean {mean:.0f}x")


if __name__ == "__main__":
    main()
