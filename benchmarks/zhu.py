"""AdaBoostAuto beside SAMME's published test errors: `python -m benchmarks.zhu`.

The figures are from the 2006 preprint of Zhu, Rosset, Zou and Hastie's "Multi-class AdaBoost".
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.public_data import data_folder, timed_fit
from benchmarks.timing import Table, duration
from platform_plugins.datasets import Dataset


@dataclass(frozen=True)
class Published:
    name: str
    error: float  # percent, after 400 rounds
    standard_error: float
    files: tuple[str, ...]  # the training rows come first
    training_rows: int
    class_column: int = -1
    ignored_columns: int = 0  # at the start

    def load(self, folder: Path) -> Dataset:
        table = pd.concat(pd.read_csv(folder / f, sep=r"\s+", header=None) for f in self.files)
        y, labels = pd.factorize(table.pop(table.columns[self.class_column]))
        X = table.to_numpy(np.float64).T[self.ignored_columns :]
        features = [f"x{index}" for index in range(len(X))]
        return Dataset(self.name, X, y.astype(np.int32), features, "y", [*map(str, labels)], {})


_VOWEL_FILES = "vowel-context-train.data", "vowel-context-test.data"
_PUBLISHED = [
    Published("letter", 2.4, 0.3, ("letter-recognition.data",), 16_000, class_column=0),
    Published("pendigits", 2.5, 0.3, ("pendigits.tra", "pendigits.tes"), 7_494),
    Published("satimage", 8.2, 0.6, ("sat.trn", "sat.tst"), 4_435),
    Published("segmentation", 5.0, 0.5, ("segmentation.data", "segmentation.test"), 210, 0),
    Published("thyroid", 0.61, 0.13, ("ann-train.data", "ann-test.data"), 3_772),
    Published("vowel", 43.3, 2.3, _VOWEL_FILES, 528, ignored_columns=3),
]


def main() -> None:
    folder, met = data_folder("zhu"), 0
    headings = ["Published (s.e.)", "Limit", "AdaBoostAuto", "Within", "Trees", "Fit"]
    table = Table("Test error, %", ["Data set", *headings])
    for published in _PUBLISHED:
        data, split = published.load(folder), published.training_rows
        model, seconds = timed_fit("AdaBoostAuto", data, np.arange(split))
        error = 100 * (1 - model.score(data.X[:, split:], data.y[split:]))
        limit = published.error + 2 * published.standard_error
        met += error <= limit
        theirs = f"{published.error} ({published.standard_error})", f"{limit:.2f}"
        ours = f"{error:.2f}", "yes" if error <= limit else "**no**"
        table.row([data.name, *theirs, *ours, len(model.getModel().trees), duration(seconds)])
    print(f"\nAt most two standard errors above on {met} of {len(_PUBLISHED)}.")


if __name__ == "__main__":
    main()
