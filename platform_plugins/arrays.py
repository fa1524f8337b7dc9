"""Turning what callers pass (lists, arrays, tensors) into checked NumPy arrays, and back."""

import sys
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from platform_plugins.errors import InputError

T = TypeVar("T")
Data: TypeAlias = Any  # nested lists, a NumPy array or a torch tensor
Numbers: TypeAlias = NDArray[Any]  # of any integer or float type, with any strides
Floats: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int32]


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """The items of each key, in order of first appearance."""
    groups: dict[Hashable, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def is_of(data: Data, library: str, kind: str) -> bool:
    module = sys.modules.get(library)  # no such object can exist unless the caller imported it
    return module is not None and isinstance(data, getattr(module, kind))


def is_tensor(data: Data) -> bool:
    return is_of(data, "torch", "Tensor")


def like(original: Data, result: Numbers) -> Data:
    """`result` as a tensor if `original` is one."""
    return sys.modules["torch"].from_numpy(result) if is_tensor(original) else result


def as_numbers(data: Data, name: str, dimensions: int) -> Numbers:
    """A view of `data` where possible. `name` is what error messages call it."""
    if type(data) is not np.ndarray:
        data = _to_array(data, name)
    if data.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, not values of type {data.dtype}")
    if data.ndim != dimensions:
        raise InputError(f"{name} must be {dimensions}-dimensional, but has shape {data.shape}")
    array: Numbers = data
    return array


def _to_array(data: Data, name: str) -> Numbers:
    if isinstance(data, np.ma.MaskedArray) and data.dtype.kind in "biuf":
        data = np.ma.filled(data.astype(np.float64), np.nan)
    try:
        if is_tensor(data):
            if data.is_floating_point() and data.element_size() < 4:
                data = data.float()  # NumPy has no bfloat16
            data = data.numpy(force=True)
        return np.asarray(data)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} is not a dense, rectangular array of numbers: {error}") from None


def dense_row(X: Numbers, feature: int) -> Numbers:
    """One feature's values. Here and below, X may be a SciPy matrix that is stored by feature."""
    row: Numbers = X[feature] if isinstance(X, np.ndarray) else X[[feature]].toarray()[0]
    return row


def take_samples(X: Numbers, rows: Numbers) -> Numbers:
    return X.take(rows, axis=1) if isinstance(X, np.ndarray) else X[:, rows]


def look_up(ascending: Floats, values: Numbers) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each value is in `ascending`, whose last may be NaN, and whether it is there at all."""
    places = ascending[:-1].searchsorted(values)
    found = ascending[places]
    return places, (found == values) | (np.isnan(found) & np.isnan(values))


def accuracy(correct: NDArray[np.bool_], weights: Floats | None = None) -> float:
    if not len(correct):
        raise InputError("X has no samples to score")
    return float(np.average(correct, weights=weights))


def as_labels(y: Data, rows: int, classes: int) -> Labels:
    """One class code in 0..classes-1 per row."""
    values = as_numbers(y, "y", 1)
    if len(values) != rows:
        raise InputError(f"y has {len(values)} labels for {rows} samples")
    if rows and not (
        values.item(values.argmin()) >= 0  # on a small array, in a tenth of the time of `min`
        and values.item(values.argmax()) < classes
        and (values.dtype.kind != "f" or (values == np.floor(values)).all())
    ):
        row = int(np.argmin(np.isin(values, np.arange(classes))))
        raise InputError(
            f"y holds {values[row]} in sample {row}, outside the class's states 0..{classes - 1}"
        )
    return values.astype(np.int32)  # always a copy: aligned, and safe from the caller's threads


def as_weights(weights: Data, rows: int) -> Floats:
    """One finite, non-negative weight per row, scaled so that the largest lies in [0.5, 1)."""
    values = as_numbers(weights, "weights", 1).astype(np.float64)
    if len(values) != rows:
        raise InputError(f"weights has {len(values)} values for {rows} samples")
    largest = values.max(initial=0.0)
    if not np.isfinite(largest):
        raise InputError("weights must be finite, but hold NaN or infinity")
    if values.min(initial=0.0) < 0:
        raise InputError(f"weights must not be negative, but hold {values.min()}")
    if largest == 0:
        raise InputError("weights are all zero; at least one must be positive")
    # A power of two changes no ratio, and keeps sums of 1e308 or 1e-320 in range.
    scaled: Floats = np.ldexp(values, -np.frexp(largest)[1])
    return np.maximum(scaled, np.finfo(np.float64).tiny, out=scaled, where=values > 0)


def as_probabilities(answer: Data, rows: int, classes: int) -> Floats:
    """A plugin's answer in C order, refused if it would make a score meaningless."""
    probabilities = np.ascontiguousarray(as_numbers(answer, "the probabilities", 2), np.float64)
    if probabilities.shape != (rows, classes):
        raise InputError(
            f"the probabilities have shape {probabilities.shape}, not samples x classes,"
            f" {(rows, classes)}"
        )
    if not np.isfinite(probabilities.sum()):
        raise InputError("the probabilities hold NaN or infinity")
    return probabilities
