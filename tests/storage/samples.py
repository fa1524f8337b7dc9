"""Small fitted models, and a way to alter their files without spoiling the checksum."""

import json

import numpy as np
import pandas as pd

from platform_plugins.storage import archive

FRAME = pd.DataFrame(
    {
        "colour": ["red", "green", None, "blue", "red"] * 6,
        "size": [0.5, 1.5, np.nan, 4, 2.5, 3] * 5,
        "ripe": [True, False] * 15,
    }
)
LABELS = pd.Series(list("aabcbacbbcacabcbbacacbbaaccabc"), name="fruit")
X = np.array([[3, 5, 9, 3, 5] * 6, FRAME["size"]])
Y = np.searchsorted(["a", "b", "c"], LABELS.tolist())
PLATFORM_DATA = (
    X,
    Y,
    ["code", "size"],
    "fruit",
    {"code": [9, 3, 5], "size": [], "fruit": [0, 1, 2, 3]},
)


def contents(path):
    with np.load(path, allow_pickle=False) as file:
        arrays = dict(file)
    return arrays | {"metadata": json.loads(arrays["metadata"].tobytes())}


def forge(path, parts):
    metadata = np.frombuffer(json.dumps(parts["metadata"]).encode(), np.uint8)
    path.unlink(missing_ok=True)  # overwriting would wait for the disk
    path.write_bytes(archive.pack(parts | {"metadata": metadata}))
