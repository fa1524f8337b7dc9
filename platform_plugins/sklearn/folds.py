"""`groups` and `cv`, as scikit-learn's users give them."""

from collections.abc import Iterable
from numbers import Number
from typing import Any

from platform_plugins.arrays import Labels
from platform_plugins.core.copies import in_order_of_appearance
from platform_plugins.core.hyperparameters import whole_number
from platform_plugins.errors import InputError
from platform_plugins.schema.columns import Coded
from platform_plugins.schema.frames import as_array


def read_groups(groups: Any, rows: int) -> Labels | None:
    if groups is None:
        return None
    names = as_array(groups, "groups")
    if names.shape not in ((rows,), (rows, 1)):
        raise InputError(
            f"groups has shape {names.shape}, but needs one value for each of {rows} samples"
        )
    codes = Coded.of(names.reshape(rows)).codes
    if codes.min() < 0:
        raise InputError(f"groups has no value for sample {codes.argmin()}: it is missing or NaN")
    return in_order_of_appearance(codes)


def read_folds(cv: Any, X: Any, y: Labels, groups: Any) -> int | list[tuple[Any, Any]] | None:
    if cv is None or isinstance(cv, Number):
        return None if cv is None else whole_number("cv", cv, least=2)
    if not isinstance(cv, str):
        pairs = cv.split(X, y, groups) if hasattr(cv, "split") else cv
        if isinstance(pairs, Iterable):
            folds = list(pairs)
            if all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in folds):
                return folds
    raise InputError("cv must be a number of folds, a splitter, or a list of (train, test) pairs")
