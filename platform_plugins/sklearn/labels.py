"""Labels of any type as a typed column, and the weights of rows."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.multiclass import check_classification_targets

from platform_plugins.arrays import Floats, as_numbers, as_weights, is_of
from platform_plugins.errors import InputError
from platform_plugins.schema.columns import Coded, as_coded, as_list
from platform_plugins.schema.frames import as_array, from_pandas

_FEW_ROWS = 20
_SMALL = 1 << 16  # labels below this are counted, which is faster than hashing them


def check_classes(labels: Coded) -> None:
    if not labels.declared and any(
        isinstance(v, float | np.floating) and not float(v).is_integer() for v in labels.values
    ):
        raise InputError(
            "Unknown label type: y is continuous; for classes, pass whole numbers, strings or a"
            " categorical column"
        )
    if _FEW_ROWS < len(labels.codes) < 2 * len(labels.distinct):
        check_classification_targets(labels.codes)  # which warns that this may be a regression


def read_labels(y: Any, rows: int) -> tuple[Coded, np.dtype[Any]]:
    """The labels that occur, and the type of an array of them."""
    if y is None:
        raise InputError("this estimator requires y to be passed, but the target y is None")
    y = y.array if is_of(y, "pandas", "Series") else y
    if hasattr(y, "categories") and not y.isna().any():
        categories, used = np.asarray(y.categories), _counted(y.codes) or Coded.of(y.codes)
        coded = Coded(used.codes, as_list(categories[used.values]), declared=True)
        dtype = categories.dtype
    elif hasattr(y, "factorize") and y.dtype.type is str:
        coded, dtype = as_coded(from_pandas(y)), np.dtype(object)
    else:
        labels = _vector(as_array(y, "y"))
        coded, dtype = _counted(labels) or Coded.of(labels), labels.dtype
    if len(coded.codes) != rows:
        raise InputError(f"y has {len(coded.codes)} labels for {rows} samples")
    if dtype.kind not in "biu" and coded.codes.min(initial=0) < 0:
        raise InputError(f"y has no label in sample {coded.codes.argmin()}: it is missing or NaN")
    return coded, dtype


def read_weights(sample_weight: Any, rows: int) -> Floats | None:
    """Mistakes are named in scikit-learn's words."""
    if sample_weight is None:
        return None
    weights = as_numbers(sample_weight, "sample_weight", 1)
    if len(weights) != rows:
        raise InputError(f"sample_weight.shape == {weights.shape}, expected {(rows,)}")
    if weights.min(initial=0) < 0:
        raise InputError("Negative values in data passed to `sample_weight`")
    return as_weights(weights, rows)


def _vector(labels: NDArray[Any]) -> NDArray[Any]:
    if labels.ndim == 2 and labels.shape[1] == 1:
        warnings.warn(
            "A column-vector y was passed when a 1d array was expected; pass y.ravel()",
            DataConversionWarning,
            stacklevel=4,
        )
        return labels[:, 0]
    if labels.ndim != 1:
        raise InputError(f"y should be a 1d array of labels, but has shape {labels.shape}")
    return labels


def _counted(labels: NDArray[Any]) -> Coded | None:
    """Small whole numbers as codes; None for any other labels."""
    if labels.dtype.kind not in "biu" or not len(labels):
        return None
    low, high = int(labels.item(labels.argmin())), int(labels.item(labels.argmax()))
    if low < -_SMALL or high > _SMALL:
        return None
    codes = labels.astype(np.int32) - low if low else labels.astype(np.int32)
    if high - low < 2:
        return Coded(codes, list(range(low, high + 1)))
    counts = np.bincount(codes)
    present = counts.nonzero()[0]
    if len(present) < len(counts):
        codes = (np.cumsum(counts > 0) - 1).take(codes)
    return Coded(codes, (present + low).tolist())
