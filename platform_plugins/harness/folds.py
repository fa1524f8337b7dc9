"""The folds of an experiment: the platform's, unless its rows have groups or an order."""

import numpy as np

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.folds import (
    Partition,
    Rows,
    grouped_k_fold,
    k_fold,
    ordered_folds,
    stratified_k_fold,
)
from platform_plugins.errors import InputError

__all__ = ["Partition", "Rows", "k_fold", "partition", "stratified_k_fold"]


def partition(
    y: Labels,
    folds: int,
    seed: int,
    stratified: bool,
    groups: Labels | None = None,
    times: Floats | None = None,
) -> Partition:
    """Folds that each have a row to train on and a row to test."""
    if folds > len(y):
        raise InputError(f"{len(y)} rows are too few for {folds} folds")
    if times is not None:
        return ordered_folds(times, folds, groups)
    if groups is not None:
        return grouped_k_fold(groups, y if stratified else np.zeros_like(y), folds, seed)
    result = stratified_k_fold(y, folds, seed) if stratified else k_fold(len(y), folds, seed)
    if not np.diff(result.bounds).all():
        raise InputError(
            f"one of {folds} stratified folds is empty, because every class has fewer rows than"
            " that; use fewer folds, or --no-stratified"
        )
    return result
