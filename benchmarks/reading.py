"""Reading files, beside pandas."""

import csv
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import Summary, Table, duration, seconds, times
from platform_plugins.datasets import Catalogue, read_settings

ROWS = 200_000


def reading(summary: Summary) -> None:
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(ROWS, 10)).round(3)).add_prefix("x")
    words = pd.DataFrame(rng.choice(["red, dark", "blue", "green leaf"], (ROWS, 6)))
    numbers["class"] = rng.integers(3, size=ROWS)
    mixed = words.add_prefix("c").join(numbers)
    files = {
        "numbers": (numbers, csv.QUOTE_MINIMAL),
        "quoted text": (mixed, csv.QUOTE_NONNUMERIC),
        "every cell quoted": (mixed, csv.QUOTE_ALL),
        "line breaks in cells": (mixed.replace("blue", "sky\nblue"), csv.QUOTE_NONNUMERIC),
    }
    table = Table(f"Reading a CSV of {ROWS:,} rows", ["Cells", "Time", "Over pandas' time"])
    with tempfile.TemporaryDirectory() as folder:
        catalogue, path = Catalogue(folder, read_settings(folder)), Path(folder) / "t.csv"
        for name, (frame, quoting) in files.items():
            frame.to_csv(path, index=False, quoting=quoting)
            ours, theirs = (
                seconds(partial(read, path), 5) for read in (catalogue.load, pd.read_csv)
            )
            table.row([name, duration(ours), times(ours / theirs)])
