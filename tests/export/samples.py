"""A table with every kind of column, and the three models to fit to it."""

import numpy as np
import pandas as pd
import pytest

from platform_plugins.sklearn import (
    AdaBoostAutoClassifier,
    AdaBoostClassifier,
    DecisionTreeClassifier,
)

MODELS = {
    "tree": lambda: DecisionTreeClassifier(max_depth=9),
    "boosted": lambda: AdaBoostClassifier(n_estimators=30, base_max_depth=3),
    "auto": lambda: AdaBoostAutoClassifier(max_estimators=16),
}
each_model = pytest.mark.parametrize("make", MODELS.values(), ids=MODELS)


def customers(seed, rows=400):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "größe": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "city": rng.choice(np.array(["Oslo", "Málaga", "温度", None]), rows),
            "extras": rng.choice(["None", "some", "all"], rows),
            "floor": pd.Categorical(rng.choice([-3, 0, 7, 1000], rows)),
            "member": rng.random(rows) < 0.5,
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 40, rows), "D"),
        }
    )
    frame.loc[::9, "joined"] = pd.NaT
    signs = [frame["größe"] > 0, frame.city.isna(), frame.city == "Málaga", frame.floor == 7]
    signs += [
        frame.extras == "None",
        frame.member,
        frame.joined.dt.day > 15,
        rng.random(rows) < 0.3,
    ]
    return frame, np.array(["low", "mid", "high"])[np.sum(signs, axis=0) // 2 % 3]
