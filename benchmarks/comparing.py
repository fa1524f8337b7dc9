"""`compare` on a large made-up study: `python -m benchmarks.comparing`."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import duration, wall_seconds
from tests.comparison.folders import write_run

MODELS, DATASETS, FOLDS, TEST_ROWS = 36, 100, 10, 200


def write_study(folder: Path) -> None:
    generator = np.random.default_rng(0)
    classes = generator.choice([2, 2, 2, 3, 3, 4, 6, 10, 26], DATASETS).tolist()
    ease = generator.uniform(0.6, 0.9, DATASETS)
    for model in range(MODELS):
        results = {}
        for number, count in enumerate(classes):
            accuracy = ease[number] - model / 1000 + generator.normal(0, 0.015)
            chances = np.eye(count) * accuracy + (1 - np.eye(count)) * (1 - accuracy) / (count - 1)
            cells = generator.multinomial(TEST_ROWS, chances.ravel() / count, FOLDS)
            matrices = cells.reshape(FOLDS, count, count)
            stored = [{f"c{i}": row for i, row in enumerate(m)} for m in matrices.tolist()]
            results[f"set{number}"] = {
                "classes": count,
                "scores_test": (matrices.trace(axis1=1, axis2=2) / TEST_ROWS).tolist(),
                "confusion_matrices": stored,
                "confusion_matrices_train": stored,
            }
        means = {name: np.mean(result["scores_test"]) for name, result in results.items()}
        write_run(folder, f"Model{model}", means, each=results.get, folds=FOLDS)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_study(Path(folder))
        program = [
            Path(sys.executable).with_name("platform-plugins"),
            "compare",
            "--folder",
            folder,
        ]
        for flags in ("", "-s f1-macro", "--csv", "--json", "--tex", "--excel", "--html"):
            run = partial(subprocess.run, program + flags.split(), check=True, capture_output=True)
            print(f"compare {flags}".ljust(22), duration(wall_seconds(run, 2)))


if __name__ == "__main__":
    main()
