"""Fitting a softmax of the votes to held-out rows. csrc/calibrate.c states what is minimised."""

from dataclasses import dataclass

import numpy as np

from platform_plugins.arrays import Floats, Labels
from platform_plugins.core.native import Control, lib, new, pointer


@dataclass(frozen=True)
class Calibration:
    """Logits are `sharpness * votes + bias`."""

    sharpness: float
    bias: Floats
    loss: float  # the mean log loss that they give


def calibrate(
    votes: Floats, y: Labels, weights: Floats, control: Control, start: Calibration | None = None
) -> Calibration:
    """`votes` is rows x classes. A weight of 1 is one row's worth of evidence."""
    rows, classes = votes.shape
    assert len(y) == len(weights) == rows
    sharpness, loss = new("double *", start.sharpness if start else 0), new("double *")
    bias = start.bias.copy() if start else np.zeros(classes)
    arrays = pointer(votes), pointer(y), pointer(weights)
    control.check(
        lib.pp_calibrate(*arrays, rows, classes, control.struct, sharpness, pointer(bias), loss)
    )
    return Calibration(sharpness[0], bias, loss[0])


def logarithms(values: Floats) -> Floats:
    """With the same bits on any processor, which NumPy's are not."""
    return np.array(list(map(lib.pp_logarithm, values.tolist())))
