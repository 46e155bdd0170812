"""The two ways of bringing images to a network's size. Scores under one don't compare with scores under the other."""

import numpy as np
from keras import ops

from kgan.backend import Tensor


def standard(levels: Tensor, size: tuple[int, int]) -> Tensor:
    """TensorFlow 1's bilinear resize, which published FIDs use: it aliases, and has no half-pixel offset."""
    for axis in (2, 1):
        old, new = levels.shape[axis], size[axis - 1]
        places = np.arange(new, dtype="float32") * np.float32(old / new)
        before = places.astype("int32")
        low, high = (ops.take(levels, rows, axis) for rows in (before, np.minimum(before + 1, old - 1)))
        levels = low + (high - low) * (places - np.floor(places)).reshape(-1, *[1] * (3 - axis))
    return levels


def clean(levels: Tensor, size: tuple[int, int]) -> Tensor:
    """Antialiased bicubic, as Pillow's on floats, and not rounded again (Parmar et al., 2022)."""
    return ops.clip(ops.image.resize(levels, size, "bicubic", antialias=True, data_format="channels_last"), 0, 255)


RESIZES = {"standard": standard, "clean": clean}
