"""A forest's arrays as a file holds them. The fields are the format's, not the core's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.core.forest import Forest, Records, Test
from platform_plugins.core.native import NODE, SHARE, TREE
from platform_plugins.storage.archive import Archive
from platform_plugins.storage.validation import require

_FIELDS = {
    "trees": "alpha error nodes shares",
    "nodes": "value weight rows gain test feature first shares label depth",
    "shares": "share label",
}
_IN_MEMORY = {"trees": TREE, "nodes": NODE, "shares": SHARE}
_REPEATING = ["value", "rows"]  # few differ, so a node holds their positions in `numbers`


def pack(forest: Forest) -> dict[str, NDArray[Any]]:
    columns = {
        name: {field: getattr(forest, name)[field] for field in fields.split()}
        for name, fields in _FIELDS.items()
    }
    bits = {field: forest.nodes[field].view(np.int64).copy() for field in _REPEATING}
    ordered = np.sort(np.concatenate(list(bits.values())))  # three times as fast as np.unique
    distinct = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    columns["nodes"] |= {field: distinct.searchsorted(bits[field]) for field in _REPEATING}
    return {name: _narrowed(columns[name]) for name in columns} | {"numbers": distinct.view("<f8")}


def unpack(archive: Archive, version: int) -> dict[str, Any]:
    stored = {name: archive.records(name) for name in _FIELDS}
    nodes = stored["nodes"]
    if version == 1:
        nodes["rows"] = np.full(len(nodes["test"]), np.nan)
        nodes["value"] = np.where(nodes["test"] == Test.LEAF, 1.0, nodes["value"])
    else:
        numbers = archive.array("numbers")
        nodes |= {field: numbers.take(nodes[field]) for field in _REPEATING}
    return {name: _widened(name, stored[name]) for name in _FIELDS}


def _narrowed(columns: dict[str, NDArray[Any]]) -> Records:
    """Integers take the narrowest type that holds them."""
    types = [
        (field, np.min_scalar_type(-2 - values.max()) if values.dtype.kind == "i" else "<f8")
        for field, values in columns.items()
    ]
    return np.asarray(np.rec.fromarrays(list(columns.values()), types))


def _widened(name: str, columns: dict[str, NDArray[Any]]) -> Records:
    require(columns.keys() == set(_FIELDS[name].split()), f"`{name}` has the format's fields")
    records = np.zeros(max(map(len, columns.values())), _IN_MEMORY[name])
    for field, values in columns.items():
        np.copyto(records[field], values, casting="safe")
    records.flags.writeable = False
    return records
