"""From an exported model's inputs to the numbers that its trees test, as `Schema.encode` goes."""

from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from platform_plugins.arrays import Floats
from platform_plugins.core.fitted import FittedModel
from platform_plugins.export.graph import Graph, ValueType, as_text
from platform_plugins.schema.columns import NUMBER, all_are
from platform_plugins.schema.spelling import MISSING_MARKS, is_missing, meaning
from platform_plugins.schema.vocabulary import Vocabulary

_TEXT, _NUMBER = ValueType(object, "string"), ValueType(np.float64, "double")
_DATE = ValueType(np.float64, "double: seconds since 1970, UTC")


def read_features(graph: Graph, fitted: FittedModel) -> str:
    """Samples x columns in float64: the features, and then the derived columns."""
    schema, statistics = fitted.schema, fitted.forest.statistics
    width, vocabularies = len(schema.features), schema.vocabularies
    text = {position for position, known in vocabularies.items() if not _numeric(known.values)}
    if schema.names is None or schema.states:
        [matrix] = graph.inputs({"X": _TEXT if text else _NUMBER}, width)
        if not vocabularies and not statistics:
            return matrix
        columns = [graph.apply("Gather", matrix, position, axis=1) for position in range(width)]
        if text:
            columns = [c if p in text else _parsed(graph, c) for p, c in enumerate(columns)]
    else:
        kinds = [
            _TEXT if p in text else _DATE if p in schema.dates else _NUMBER for p in range(width)
        ]
        columns = graph.inputs(dict(zip(schema.names, kinds, strict=True)))

    for position, known in vocabularies.items():
        if position in text:
            code_of = _spellings(known)
            keys, codes = np.array(list(code_of), object), np.array(list(code_of.values()))
        else:
            keys = np.array([*known.values, np.nan], np.float64)
            codes = np.append(np.arange(len(known.values)), known.gap)
        numbers = np.where(codes < 0, np.nan, codes)
        columns[position] = _look_up(graph, columns[position], keys, numbers, len(known.values))
    columns += [
        _look_up(graph, columns[s.feature], s.categories, s.values, s.unseen) for s in statistics
    ]
    return graph.apply("Concat", *(graph.apply("Unsqueeze", c, [1]) for c in columns), axis=1)


def _numeric(values: list[Any]) -> bool:
    """Whole numbers past 2**53, which a double could confuse with others, travel as text."""
    return all_are(values, (*NUMBER, np.bool_)) and not any(
        isinstance(value, int | np.integer) and abs(int(value)) >= 2**53 for value in values
    )


def _spellings(known: Vocabulary) -> dict[str, int]:
    """The graph can only look text up, so it gets each usual spelling that the schema accepts."""
    code_of = {as_text(value): code for code, value in enumerate(known.values)}
    meanings = set(map(meaning, known.values))
    for text in [*map(str.strip, code_of), *MISSING_MARKS]:
        forms = text, text.lower(), text.upper(), text.title(), text.replace(" ", "T")
        for form in (*forms, normalize("NFC", text), normalize("NFD", text)):
            if form not in code_of and (is_missing(form) or meaning(form) in meanings):
                code_of[form] = known.code(form, "")
    return code_of


def _parsed(graph: Graph, text: str) -> str:
    """Numbers in a matrix of text."""
    marks = np.array(MISSING_MARKS, object)
    missing = graph.cast(_look_up(graph, text, marks, np.ones(len(marks)), 0), np.bool_)
    return graph.cast(graph.apply("Where", missing, np.array("NaN", object), text), np.float64)


def _look_up(graph: Graph, column: str, keys: NDArray[Any], values: Floats, other: float) -> str:
    return graph.apply(
        "LabelEncoder",
        column,
        keys_tensor=keys,
        values_tensor=values.astype(np.float64),
        default_tensor=np.array([other], np.float64),
    )
