"""Writing and reading the format that docs/model-files.md describes."""

import json
import os
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from platform_plugins import limits
from platform_plugins.core.forest import Forest, Stop
from platform_plugins.core.native import NODE, SHARE, TREE
from platform_plugins.errors import InputError
from platform_plugins.files import write_atomically
from platform_plugins.storage import archive
from platform_plugins.storage.saved_model import FORESTS, Face, SavedModel, extra_fields
from platform_plugins.storage.validation import check_forest, require
from platform_plugins.storage.values import as_list, checked_dtype, from_json, to_json
from platform_plugins.version import VERSION

FORMAT = "platform-plugins model"
FORMAT_VERSION = 1

_FILE_NODE = np.dtype([field for field in NODE.descr if field[0] != "rows"])
_RECORDS = {"trees": TREE, "nodes": _FILE_NODE, "shares": SHARE}
_MOST_LABEL_BYTES = 1 << 24  # an array of strings gives every label the longest one's room
# What the standard library, NumPy and pandas raise when JSON holds something unexpected.
_MALFORMED = (
    ArithmeticError,
    AttributeError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    msgspec.ValidationError,
)


class _Feature(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    categorical: bool = False
    categories: list[Any] | None = None


class _Metadata(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    written_by: str
    face: Face
    model: str
    hyperparameters: dict[str, Any]
    features: list[_Feature]
    named: bool
    target: str
    classes: list[Any]
    class_type: str
    trained: list[bool]
    stop: Stop
    extras: dict[str, Any]


class _NewerFile(InputError):
    pass


def write(path: str | os.PathLike[str], saved: SavedModel) -> None:
    forest, classes = saved.forest, saved.classes
    _check_class_type(classes.dtype.str, len(classes))
    metadata = _Metadata(
        FORMAT,
        FORMAT_VERSION,
        VERSION,
        saved.face,
        saved.model,
        {key: to_json(value) for key, value in saved.hyperparameters.items()},
        [
            _Feature(str(name), saved.categorical[place], to_json(saved.categories.get(place)))
            for place, name in enumerate(saved.features)
        ],
        saved.named,
        str(saved.target),
        to_json(as_list(classes)),
        classes.dtype.str,
        forest.trained.tolist(),
        forest.stop,
        {key: getattr(forest, key) for key in extra_fields(type(forest))},
    )
    text = json.dumps(msgspec.to_builtins(metadata), separators=(",", ":"), allow_nan=False)
    arrays = {"metadata": np.frombuffer(text.encode(), np.uint8)}
    arrays |= {key: require_fields(getattr(forest, key), kind) for key, kind in _RECORDS.items()}
    write_atomically(path, archive.pack(arrays))


def read(path: str | os.PathLike[str]) -> SavedModel:
    with Path(path).open("rb") as file:
        if not file.peek().startswith(archive.MAGIC):
            raise InputError(f"{path} is not a saved model")
        content = file.read()
    try:
        with np.errstate(over="raise", invalid="raise"):
            return _parse(content)
    except _NewerFile as error:
        raise InputError(f"{path} {error}") from None
    except _MALFORMED as error:
        cause = error if isinstance(error, InputError) else f"its metadata is malformed ({error})"
        raise InputError(f"{path} is damaged, or is not a saved model: {cause}") from None


def _parse(content: bytes) -> SavedModel:
    document = json.loads(archive.unpack(content, "metadata", np.dtype(np.uint8)).tobytes())
    require(document["format"] == FORMAT, f"its format is called {FORMAT!r}")
    if document["version"] > FORMAT_VERSION:  # before the checksum, which may change with it
        raise _NewerFile(
            f"has format version {document['version']}, which is newer than this release reads"
            f" ({FORMAT_VERSION}); upgrade platform-plugins"
        )
    archive.check_digest(content)
    metadata = msgspec.convert(document, _Metadata)
    require(metadata.version >= 1, "versions count from 1")
    features = metadata.features
    saved = SavedModel(
        metadata.face,
        metadata.model,
        {key: from_json(value) for key, value in metadata.hyperparameters.items()},
        _forest(metadata, content),
        [feature.name for feature in features],
        metadata.named,
        [feature.categorical for feature in features],
        {i: from_json(f.categories) for i, f in enumerate(features) if f.categories is not None},
        metadata.target,
        _classes(metadata),
    )
    _check_features(saved)
    check_forest(saved.forest, saved.categorical, saved.coded_categories)
    _check_extras(saved.forest)
    return saved


def _forest(metadata: _Metadata, content: bytes) -> Forest:
    require(metadata.model in FORESTS, f"the model is one of {', '.join(FORESTS)}")
    require(len(metadata.trained) == len(metadata.classes), "`trained` has one flag a class")
    kind = FORESTS[metadata.model]
    require(metadata.extras.keys() <= set(extra_fields(kind)), "`extras` suits the model")
    types = get_type_hints(kind)
    arrays = {key: archive.unpack(content, key, dtype) for key, dtype in _RECORDS.items()}
    nodes = arrays["nodes"] = require_fields(arrays["nodes"], NODE)
    nodes["rows"] = np.nan
    nodes["value"][nodes["test"] == 0] = 1
    return kind(
        **arrays,
        feature_count=len(metadata.features),
        trained=np.array(metadata.trained, np.bool_),
        stop=metadata.stop,
        **{key: msgspec.convert(value, types[key]) for key, value in metadata.extras.items()},
    )


def _check_class_type(text: str, count: int) -> np.dtype[Any]:
    dtype = checked_dtype(text)
    limits.check_limit(count * dtype.itemsize, _MOST_LABEL_BYTES, "bytes of class labels")
    return dtype


def _classes(metadata: _Metadata) -> NDArray[Any]:
    labels = from_json(metadata.classes)
    limits.check_limit(len(labels), limits.MAX_CLASSES, "classes")
    classes = np.fromiter(labels, _check_class_type(metadata.class_type, len(labels)))
    require(len(set(classes)) == len(labels), "the classes are distinct")
    if metadata.face == "platform":
        require(classes.tolist() == list(range(len(labels))), "the platform's classes are 0..K-1")
    return classes


def _check_features(saved: SavedModel) -> None:
    names = [*saved.features, saved.target] if saved.face == "platform" else saved.features
    require(saved.features != [] and len(set(names)) == len(names), "features have distinct names")
    limits.check_limit(len(saved.features), limits.MAX_FEATURES, "features")
    for position, values in saved.categories.items():
        require(saved.categorical[position], "only a categorical feature has categories")
        limits.check_limit(len(values), limits.MAX_CATEGORIES, "categories")
        if saved.face == "platform":
            require(set(map(type, values)) == {int}, "the platform's states are integers")
        else:
            require(len(set(values)) == len(values), "a feature's categories are distinct")
    if saved.face == "platform":
        require(sum(saved.categorical) == len(saved.categories), "categories have their states")


def _check_extras(forest: Forest) -> None:
    """Whatever fields a kind of forest adds, they must be finite and give probabilities."""
    for key in extra_fields(type(forest)):
        value = getattr(forest, key)
        numbers = [v for v in (value if isinstance(value, tuple) else [value]) if type(v) is float]
        require(np.isfinite(numbers), f"{key} is finite")
    require(getattr(forest, "temperature", 1) > 0, "the temperature is positive")
    require(0 <= getattr(forest, "pseudo_weight", 0) <= 1, "the pseudo-weight is a share")
    with np.errstate(all="ignore"):
        shares = forest.probabilities(np.zeros((forest.feature_count, 1), np.uint8))
    require(np.isclose(shares.sum(), 1), "probabilities sum to 1")
