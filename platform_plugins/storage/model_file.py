"""Writing and reading the format that docs/model-files.md describes."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from platform_plugins.core.blend import Blend
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Forest, Statistic, Tree
from platform_plugins.core.settings import Settings
from platform_plugins.errors import InputError
from platform_plugins.files import write_atomically
from platform_plugins.schema.columns import as_list
from platform_plugins.storage import records
from platform_plugins.storage.archive import MAGIC, Archive, pack
from platform_plugins.storage.metadata import (
    Derived,
    Extras,
    Face,
    Metadata,
    describe_feature,
    label_type,
)
from platform_plugins.storage.validation import check_forest, require
from platform_plugins.storage.values import from_json, to_json
from platform_plugins.version import VERSION

FORMAT = "platform-plugins model"
FORMAT_VERSION = 2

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


@dataclass(frozen=True)
class SavedModel:
    face: Face
    model: Any  # its name
    hyperparameters: Mapping[str, Any]  # the constructor's, which may have changed since `fit`
    fitted: FittedModel


class _NewerFile(InputError):
    pass


def save(path: str | os.PathLike[str], model: Any, face: Face, given: Mapping[str, Any]) -> None:
    """Write a fitted model, which is to load on this `face` with the `given` arguments."""
    if not type(model).__module__.startswith("platform_plugins."):
        raise InputError(
            f"a {type(model).__name__} cannot be saved: a model file runs no code, so it can hold"
            " only this package's own models"
        )
    fitted = model._fitted()
    schema, forest = fitted.schema, fitted.forest
    metadata = Metadata(
        FORMAT,
        FORMAT_VERSION,
        VERSION,
        face,
        model.model_name,
        _each(to_json, given),
        _each(to_json, vars(fitted.settings)),
        [describe_feature(fitted, position) for position in range(forest.feature_count)],
        schema.names is not None,
        str(schema.target),
        to_json(as_list(schema.classes)),
        label_type(schema.classes.dtype.str, len(schema.classes)).str,
        forest.trained.tolist(),
        forest.stop,
        _extras(forest),
        tuple(Derived(int(each.feature), float(each.unseen)) for each in forest.statistics),
    )
    text = json.dumps(msgspec.to_builtins(metadata), separators=(",", ":"), allow_nan=False)
    arrays = {"metadata": np.frombuffer(text.encode(), np.uint8)} | records.pack(forest)
    for number, statistic in enumerate(forest.statistics):
        lookup = [statistic.categories, statistic.values]
        arrays[f"statistic-{number}"] = np.rec.fromarrays(
            lookup, [("category", "<f8"), ("value", "<f8")]
        )
    write_atomically(path, pack(arrays))


def read(path: str | os.PathLike[str]) -> SavedModel:
    with Path(path).open("rb") as file:
        if not file.peek().startswith(MAGIC):
            raise InputError(f"{path} is not a saved model")
        content = file.read()
    try:
        with np.errstate(over="raise", invalid="raise"):
            return _parse(Archive(content))
    except _NewerFile as error:
        raise InputError(f"{path} {error}") from None
    except _MALFORMED as error:
        cause = error if isinstance(error, InputError) else f"its content is malformed ({error})"
        raise InputError(f"{path} is damaged, or is not a saved model: {cause}") from None


def _parse(archive: Archive) -> SavedModel:
    document = json.loads(archive.array("metadata").tobytes())
    require(document["format"] == FORMAT, f"its format is called {FORMAT!r}")
    if document["version"] > FORMAT_VERSION:  # before the checksum, which may change with it
        raise _NewerFile(
            f"has format version {document['version']}, which is newer than this release reads"
            f" ({FORMAT_VERSION}); upgrade platform-plugins"
        )
    archive.check_digest()
    arrays = records.unpack(archive, document["version"])
    if document["version"] == 1:
        _upgrade(document, len(arrays["trees"]))
    metadata = msgspec.convert(document, Metadata)
    schema, forest = metadata.schema(), _forest(metadata, archive, arrays)
    check_forest(forest, schema)
    gaps = np.array([not feature.complete for feature in metadata.features])
    fitted = FittedModel(schema, forest, Settings.of(_each(from_json, metadata.settings)), gaps)
    given = _each(from_json, metadata.hyperparameters)
    return SavedModel(metadata.face, metadata.model, given, fitted)


def _upgrade(document: dict[str, Any], trees: int) -> None:
    """From format 1, whose self-tuned model was one run, with no bias."""
    settings = document["settings"] = document["hyperparameters"]
    if document["model"] == "AdaBoostAuto":
        chosen = document["extras"]
        document["extras"] = {
            "temperature": chosen.pop("temperature"),
            "bias": [0.0] * len(document["classes"]),
            "leader": settings | chosen | {"max_estimators": trees},
        }


def _extras(forest: Forest) -> Extras:
    if isinstance(forest, Blend):
        bias, leader = tuple(map(float, forest.bias)), _each(to_json, vars(forest.leader))
        return Extras(0.0, float(forest.temperature), bias, leader, forest.validation)
    return Extras(forest.pseudo_weight if isinstance(forest, Tree) else 0.0)


def _forest(metadata: Metadata, archive: Archive, common: dict[str, Any]) -> Forest:
    statistics, extras = [], metadata.extras
    for number, derived in enumerate(metadata.statistics):
        lookup = archive.records(f"statistic-{number}")
        categories, values = (lookup[field].astype(np.float64) for field in ("category", "value"))
        statistics.append(Statistic(derived.feature, categories, values, derived.unseen))
    common |= {
        "feature_count": len(metadata.features),
        "trained": np.array(metadata.trained, np.bool_),
        "stop": metadata.stop,
        "statistics": tuple(statistics),
    }
    if metadata.model == "AdaBoostAuto":
        leader = Settings.of(_each(from_json, extras.leader))
        common |= {"temperature": extras.temperature, "bias": extras.bias, "leader": leader}
        return Blend(**common, validation=extras.validation)
    if metadata.model == "DecisionTree":
        return Tree(**common, pseudo_weight=extras.pseudo_weight)
    return Forest(**common)


def _each(convert: Any, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: convert(value) for name, value in values.items()}
