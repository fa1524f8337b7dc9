"""The folds of an experiment."""

import numpy as np

from platform_plugins.arrays import Labels
from platform_plugins.core.folds import Partition, Rows, k_fold, stratified_k_fold
from platform_plugins.errors import InputError

__all__ = ["Partition", "Rows", "k_fold", "partition", "stratified_k_fold"]


def partition(y: Labels, folds: int, seed: int, stratified: bool) -> Partition:
    """Folds that each have a row to test."""
    if folds > len(y):
        raise InputError(f"{len(y)} rows are too few for {folds} folds")
    result = stratified_k_fold(y, folds, seed) if stratified else k_fold(len(y), folds, seed)
    if not np.diff(result.bounds).all():
        raise InputError(
            f"one of {folds} stratified folds is empty, because every class has fewer rows than"
            " that; use fewer folds, or --no-stratified"
        )
    return result
