"""The matrices of Winograd's convolution (Lavin and Gray, 2016), which trades most multiplications for additions.

A patch and a kernel are each transformed, multiplied point by point, and taken back to a tile of the result.
"""

import functools
from typing import NamedTuple

import numpy as np

POINTS = (0, 1, -1, 0.5, -2)  # with infinity; these round less than 0, 1, -1, 2 and -2 do
MOST_POINTS = len(POINTS) + 1  # on a side; with more, float32 loses over 1e-5 of the result's scale
MOST_POINTS_IN_BFLOAT16 = 4  # up to here, every entry of the matrices is 0, 1/4, 1/2 or 1, and so exact


class Transforms(NamedTuple):
    """Each acts on a square that is laid out row by row."""

    patch: np.ndarray
    kernel: np.ndarray
    result: np.ndarray


@functools.cache
def transforms(tile: int, size: int, stride: int = 1) -> Transforms:
    """A strided convolution is a plain one with `stride`**2 phases for each channel: those follow each kernel point."""
    taps = -(-size // stride)
    side = tile + taps - 1
    patch, result = np.linalg.inv(_powers(side, side)).T, _powers(side, tile).T
    kernel = np.kron(_powers(side, taps), np.eye(stride))[:, :size].reshape(side, stride, size)
    kernel = np.einsum("apk,bql->abpqkl", kernel, kernel).reshape(-1, size**2)
    return Transforms(*(x.astype("float32") for x in (np.kron(patch, patch), kernel, np.kron(result, result))))


def _powers(points: int, count: int) -> np.ndarray:
    """What evaluates a polynomial with `count` coefficients at so many points, the last being infinity."""
    return np.vstack([np.vander(POINTS[: points - 1], count, increasing=True), np.eye(count)[-1]])
