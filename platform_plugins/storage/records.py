"""A forest's arrays as a file holds them. The fields are the format's, not the core's."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats
from platform_plugins.core.copies import SCRAMBLE
from platform_plugins.core.forest import Forest, Records, Test
from platform_plugins.core.native import NODE, SHARE, TREE
from platform_plugins.schema.columns import code_type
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
    numbers, positions = _pooled(np.array([forest.nodes[field] for field in _REPEATING]))
    columns["nodes"] |= zip(_REPEATING, positions, strict=True)
    return {name: _narrowed(columns[name]) for name in columns} | {"numbers": numbers}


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


def _pooled(values: Floats) -> tuple[Floats, NDArray[np.int32]]:
    """As `np.unique` with its inverse, but unsorted: a hash table takes a fifth of the time."""
    bits, width = values.view(np.uint64), min(values.size.bit_length(), 16)
    slots = (bits * SCRAMBLE >> np.uint64(64 - width)).view(np.int64)
    table, used = np.zeros(1 << width, np.uint64), np.zeros(1 << width, np.bool_)
    table[slots], used[slots] = bits, True
    taken, position_of = np.flatnonzero(used), np.zeros(1 << width, np.int32)
    position_of[taken] = np.arange(len(taken))
    positions, displaced = position_of.take(slots), table.take(slots) != bits
    others, inverse = np.unique(bits[displaced], return_inverse=True)
    positions[displaced] = len(taken) + inverse
    return np.append(table[taken], others).view("<f8"), positions


def _narrowed(columns: dict[str, NDArray[Any]]) -> Records:
    """Integers take the narrowest type that holds them."""
    types = [
        (field, code_type(int(values.max()) + 1) if values.dtype.kind == "i" else "<f8")
        for field, values in columns.items()
    ]
    records = np.empty(max(map(len, columns.values())), types)
    for field, values in columns.items():
        records[field] = values
    return records


def _widened(name: str, columns: dict[str, NDArray[Any]]) -> Records:
    require(columns.keys() == set(_FIELDS[name].split()), f"`{name}` has the format's fields")
    records = np.zeros(max(map(len, columns.values())), _IN_MEMORY[name])
    for field, values in columns.items():
        np.copyto(records[field], values, casting="safe")
    records.flags.writeable = False
    return records
