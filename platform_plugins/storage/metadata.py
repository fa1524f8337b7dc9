"""The JSON in a model file, and the schema that it describes."""

from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from msgspec import Meta, Struct

from platform_plugins import limits
from platform_plugins.core.blend import Validation
from platform_plugins.core.fitted import FittedModel
from platform_plugins.core.forest import Stop
from platform_plugins.schema.schema import Schema
from platform_plugins.schema.vocabulary import Vocabulary
from platform_plugins.storage.validation import require
from platform_plugins.storage.values import checked_dtype, from_json, to_json

Face: TypeAlias = Literal["platform", "scikit-learn"]
_Finite: TypeAlias = Annotated[float, Meta(ge=-1e150, le=1e150)]

_MOST_LABEL_BYTES = 1 << 24  # an array of strings gives every label the longest one's room


class _Strict(Struct, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Feature(_Strict):
    name: str
    categorical: bool = False
    categories: Annotated[list[Any], Meta(max_length=limits.MAX_CATEGORIES)] | None = None
    gap: Annotated[int, Meta(ge=-1)] = -1
    dates: bool = False
    empty: bool = False
    complete: bool = False


class Derived(_Strict):
    feature: Annotated[int, Meta(ge=0)]
    unseen: float


class Extras(_Strict):
    pseudo_weight: Annotated[float, Meta(ge=0, le=1)] = 0.0
    temperature: Annotated[float, Meta(gt=0, le=1e150)] = 1.0
    bias: tuple[_Finite, ...] = ()
    leader: dict[str, Any] = {}
    validation: Validation | None = None


class Metadata(_Strict):
    format: str
    version: Annotated[int, Meta(ge=1)]
    written_by: str
    face: Face
    model: Literal["AdaBoost", "AdaBoostAuto", "DecisionTree"]
    hyperparameters: dict[str, Any]
    settings: dict[str, Any]
    features: Annotated[list[Feature], Meta(min_length=1, max_length=limits.MAX_FEATURES)]
    named: bool
    target: str
    classes: Annotated[list[Any], Meta(max_length=limits.MAX_CLASSES)]
    class_type: str
    trained: list[bool]
    stop: Stop
    extras: Extras
    statistics: tuple[Derived, ...] = ()

    def schema(self) -> Schema:
        features, labels = self.features, from_json(self.classes)
        names = [feature.name for feature in features]
        classes = np.fromiter(labels, label_type(self.class_type, len(labels)))
        require(len(set(classes)) == len(labels), "the classes are distinct")
        require(len(set(names)) == len(names), "features have distinct names")
        listed = {p: from_json(f.categories) for p, f in enumerate(features) if f.categories}
        require([features[p].categorical for p in listed], "only a category has categories")
        if self.face == "platform":
            states = {name: listed.get(position, []) for position, name in enumerate(names)}
            states[self.target] = classes.tolist()
            require(len(states) > len(names), "the class and the features have distinct names")
            require(labels == list(range(len(labels))), "the platform's classes are 0..K-1")
            require([set(map(type, v)) == {int} for v in listed.values()], "states are integers")
            return Schema.of_states(names, self.target, states)
        require([len(set(v)) == len(v) for v in listed.values()], "categories are distinct")
        require([features[p].gap < len(v) for p, v in listed.items()], "a gap is a category")
        return Schema(
            names if self.named else None,
            [feature.categorical for feature in features],
            self.target,
            classes,
            {p: Vocabulary(values, features[p].gap) for p, values in listed.items()},
            dates={position for position, feature in enumerate(features) if feature.dates},
            empty={p for p, f in enumerate(features) if f.empty or f.categories == []},
        )


def describe_feature(fitted: FittedModel, position: int) -> Feature:
    schema = fitted.schema
    name, known = schema.features[position], schema.vocabularies.get(position)
    categories = schema.states[name] if schema.states else known and to_json(known.values)
    return Feature(
        str(name),
        schema.categorical[position],
        categories or None,
        known.gap if known else -1,
        dates=position in schema.dates,
        empty=position in schema.empty,
        complete=not fitted.gaps[position],
    )


def label_type(text: str, count: int) -> np.dtype[Any]:
    dtype = checked_dtype(text)
    limits.check_limit(count * dtype.itemsize, _MOST_LABEL_BYTES, "bytes of class labels")
    return dtype
