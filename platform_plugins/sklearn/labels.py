"""Labels of any type as class codes, and the weights of rows and classes."""

import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from platform_plugins import limits
from platform_plugins.arrays import Floats, Labels, as_weights
from platform_plugins.errors import InputError
from platform_plugins.sklearn.columns import (
    Coded,
    Vocabulary,
    all_are,
    factorized,
    factorized_by_pandas,
    in_order,
)
from platform_plugins.sklearn.tables import as_array, is_of
from platform_plugins.storage.values import as_list

_SMALL = 1 << 16  # labels below this are counted, which is faster than hashing them


def learn_classes(y: Any, rows: int) -> tuple[NDArray[Any], Labels]:
    """The sorted classes, and each row's position among them."""
    coded, dtype = _read(y, rows)
    if not coded.declared and any(
        isinstance(v, float | np.floating) and not float(v).is_integer() for v in coded.values
    ):
        raise InputError(
            "Unknown label type: y is continuous; for classes, pass whole numbers, strings or a"
            " categorical column"
        )
    limits.check_limit(len(coded.values), limits.MAX_CLASSES, "classes")
    classes = in_order(coded.values)
    codes = Vocabulary(classes).codes(coded, "y").astype(np.int32, copy=False)
    if dtype.kind == "T":
        dtype = np.dtype(object)
    elif dtype.kind == "O" and classes and all_are(classes, (int, np.integer, np.bool_)):
        dtype = np.array(classes).dtype  # scikit-learn's metrics refuse numbers held as objects
    return np.fromiter(classes, dtype, len(classes)), np.ascontiguousarray(codes)


def class_codes(y: Any, rows: int, classes: NDArray[Any]) -> Labels:
    """Each row's position among `classes`, or their count for any other label."""
    return Vocabulary(as_list(classes)).codes(_read(y, rows)[0], "y").astype(np.int32)


def row_weights(
    sample_weight: Any, class_weight: Any, y: Labels, classes: NDArray[Any]
) -> Floats | None:
    """The product of both weights."""
    weights = None if sample_weight is None else as_weights(sample_weight, len(y))
    if class_weight is None:
        return weights
    if isinstance(class_weight, str) and class_weight == "balanced":
        totals = np.bincount(y, weights)
        shares = (1.0 if weights is None else weights) / np.where(totals > 0, totals, 1)[y]
        return as_weights(shares, len(y))
    factors = as_weights(_class_factors(class_weight, classes)[y], len(y))
    return factors if weights is None else as_weights(factors * weights, len(y))


def _class_factors(class_weight: Any, classes: NDArray[Any]) -> Floats:
    if not isinstance(class_weight, Mapping):
        raise InputError(
            f'class_weight must be None, "balanced" or a dict of weights, not {class_weight!r}'
        )
    for label, weight in class_weight.items():
        if not (isinstance(weight, Real) and 0 <= float(weight) < np.inf):
            raise InputError(f"class_weight of {label!r} must be finite and >= 0, not {weight!r}")
    known = set(classes)
    # A fold may lack a class, so a spare key is a mistake only while some class has no weight.
    if (spare := class_weight.keys() - known) and known - class_weight.keys():
        raise InputError(f"class_weight names {in_order(list(spare))}, which y does not hold")
    return np.array([class_weight.get(label, 1.0) for label in classes], np.float64)


def _read(y: Any, rows: int) -> tuple[Coded, np.dtype[Any]]:
    if y is None:
        raise InputError("this estimator requires y to be passed, but the target y is None")
    if is_of(y, "pandas", "Series"):
        y = y.array
    if is_of(y, "pandas", "Categorical") and not y.isna().any():
        categories, used = np.asarray(y.categories), _counted(y.codes) or factorized(y.codes)
        coded = Coded(used.codes, as_list(categories[used.values]), declared=True)
        dtype = categories.dtype
    elif is_of(getattr(y, "dtype", None), "pandas", "StringDtype"):
        coded, dtype = factorized_by_pandas(y), np.dtype(object)
    else:
        labels = _vector(as_array(y, "y"))
        coded, dtype = _counted(labels) or factorized(labels), labels.dtype
    if len(coded.codes) != rows:
        raise InputError(f"y has {len(coded.codes)} labels for {rows} samples")
    if coded.codes.min(initial=0) < 0:
        raise InputError(f"y has no label in sample {coded.codes.argmin()}: it is missing or NaN")
    return coded, dtype


def _vector(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.ndim == 2 and labels.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; pass y.ravel()",
            DataConversionWarning,
            stacklevel=5,
        )
        return labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y should be a 1d array of labels, but has shape {labels.shape}")
    return labels


def _counted(labels: NDArray[Any]) -> Coded | None:
    """Small whole numbers as codes; None for any other labels."""
    if labels.dtype.kind not in "biu" or not len(labels):
        return None
    low, high = int(labels.min()), int(labels.max())
    if low < -_SMALL or high > _SMALL:
        return None
    codes = labels.astype(np.int32) - low if low else labels.astype(np.int32)
    if high - low < 2:
        return Coded(codes, list(range(low, high + 1)))
    present = np.bincount(codes) > 0
    values = (np.flatnonzero(present) + low).tolist()
    return Coded(codes if present.all() else (present.cumsum() - 1).take(codes), values)
