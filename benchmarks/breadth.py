"""Every other way in: kinds of input, awkward data, and the commands."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import torch

from benchmarks import workloads
from benchmarks.contenders import ROUNDS, ours
from benchmarks.timing import Summary, Table, duration, seconds, times, wall_seconds
from benchmarks.workloads import SHARED_DATA, Workload, generated
from platform_plugins import AdaBoost, load, theory
from platform_plugins.sklearn import AdaBoostClassifier


def _time_inputs(data: Workload) -> dict[str, tuple[float, float]]:
    """For each kind of input, the time to fit 100 stumps and to predict with them."""
    timings = {}
    for name, X in {
        "C order": data.X,
        "Fortran order": np.asfortranarray(data.X),
        "tensor": torch.from_numpy(data.X),
        "nested lists": data.X.tolist(),
    }.items():
        fit = partial(ours, data, 1, X)
        timings[name] = seconds(fit, repeats=3), seconds(partial(fit().predict_proba, X))
    frame = pd.DataFrame(data.X.T, columns=data.description[0])
    tables: dict[str, Any] = {"scikit-learn face": np.ascontiguousarray(data.X.T)}
    if data.categorical:
        tables["pandas categoricals"] = frame.astype("category")
        tables["polars categoricals"] = pl.from_pandas(frame.astype(str).astype("category"))
        tables["pandas strings"] = frame.astype(str)
    else:
        tables["pandas numbers"] = frame
    for name, X in tables.items():
        kinds = "all" if data.categorical else None
        model = AdaBoostClassifier(n_estimators=ROUNDS, n_jobs=1, categorical_features=kinds)
        timings[name] = (
            seconds(partial(model.fit, X, data.y), 3),
            seconds(partial(model.predict_proba, X)),
        )
    return timings


def inputs(summary: Summary) -> None:
    sets = [generated(5_000, 50, 2, 5), generated(200_000, 50, 10, 5), generated(30_000, 20, 2)]
    measured = [_time_inputs(data) for data in sets]
    table = Table("Kinds of input: fit / predict_proba of 100 stumps", ["Input", *map(str, sets)])
    bests = [np.min(list(timings.values()), axis=0) for timings in measured]
    table.row(["the best path", *(" / ".join(map(duration, best)) for best in bests)])
    for name in dict.fromkeys(name for timings in measured for name in timings):
        pairs = zip(measured, bests, strict=True)
        table.row(
            [
                name,
                *(" / ".join(map(times, t[name] / best)) if name in t else "" for t, best in pairs),
            ]
        )


def features(summary: Summary) -> None:
    data, rng = generated(20_000, 20, 5, states=5), np.random.default_rng(0)
    levels = Workload(
        "", np.vstack([data.X, rng.integers(3_000, size=data.rows, dtype=np.int32)]), data.y
    )
    many = Workload(
        "", data.X, (data.y * 40 + data.X[0] * 8 + rng.integers(8, size=data.rows)).astype(np.int32)
    )
    weights = rng.random(data.rows)
    table = Table(f"Other calls on {data}", ["Call", "Stumps", "Depth 8"])
    models = {depth: ours(data, depth) for depth in (1, 8)}
    with tempfile.TemporaryDirectory() as folder:
        for name, call in {
            "fit": partial(ours, data),
            "fit with weights": lambda depth: AdaBoost(ROUNDS, depth, n_jobs=1).fit(
                data.X, data.y, *data.description, weights=weights
            ),
            "fit with a 3,000-level feature": partial(ours, levels),
            "fit with 200 classes": partial(ours, many),
            "predict_proba": lambda depth: models[depth].predict_proba(data.X),
            "staged_predict_proba": lambda depth: list(models[depth].staged_predict_proba(data.X)),
            "theory.trace": lambda depth: theory.trace(models[depth], data.X, data.y),
            "save": lambda depth: models[depth].save(f"{folder}/{depth}"),
            "load": lambda depth: load(f"{folder}/{depth}"),
        }.items():
            table.row([name, *(duration(seconds(partial(call, depth))) for depth in models)])


def commands(summary: Summary) -> None:
    table = Table("Files and commands", ["What", "Time"])
    with tempfile.TemporaryDirectory() as name:
        folder, data = Path(name), generated(1_000_000, 10, 3)
        pd.DataFrame(data.X.T.round(3)).add_prefix("x").assign(y=data.y).to_csv(
            folder / "large.csv", index=False
        )
        public = [SHARED_DATA / "arff" / name for name in ("letter.arff", "adult.arff")]
        files = [path for path in public if path.exists()]
        for path in [*files, folder / "large.csv"]:
            size = workloads.load(str(path)).X.shape
            reading = seconds(partial(workloads.load, str(path)))
            table.row([f"reading {path.name}, {size[1]:,} x {size[0]}", duration(reading)])

        grid = {"all": [{"n_estimators": [25, 50, 100, 200], "base_max_depth": [1, 3, 6]}]}
        (folder / "grid").mkdir()
        (folder / "grid" / "grid_PluginAdaBoost_input.json").write_text(json.dumps(grid))
        for arguments in [
            "--help",
            *(f"run -d {path} -m AdaBoost --discretize --folder files" for path in files[:1]),
            "run -d all -m AdaBoost -m DecisionTree -m AdaBoostAuto",
            "grid -d digits -m AdaBoost",
            "compare",
            "compare --html report.html",
        ]:
            command = [Path(sys.executable).with_name("platform-plugins"), *arguments.split()]
            run = partial(subprocess.run, command, cwd=folder, check=True, capture_output=True)
            table.row(
                [
                    f"`{arguments.replace(f'{SHARED_DATA}/arff/', '')}`",
                    duration(wall_seconds(run, 2)),
                ]
            )
