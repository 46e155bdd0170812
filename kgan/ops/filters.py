"""Resampling with finite impulse responses. All of it is linear, so it has derivatives of every order."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan import backend
from kgan.backend import Tensor

BINOMIAL = (1, 3, 3, 1)
SHORT = 4  # taps up to which shifted copies are added; longer filters become matrix products
LONGEST_BAND = 600  # rows of a matrix; a larger one is cut into blocks, since most of it is zeros


def fir(x: Tensor, taps: Any, up: int = 1, down: int = 1, padding: Any = 0) -> Tensor:
    """Follows each pixel with `up` - 1 zeros, pads, convolves with `taps`, and keeps every `down`-th pixel.

    Args:
        x: NHWC maps of known height and width.
        taps: A 2-D filter, or a 1-D one for each axis in turn.
        up: The upsampling factor.
        down: The downsampling factor.
        padding: Zeros to add, or if negative pixels to drop: a number, (before, after), or such a pair for each axis.
    """
    x, taps = ops.convert_to_tensor(x), np.asarray(taps, "float64")
    margins = tuple(map(tuple, np.broadcast_to(padding, (2, 2)).tolist()))
    fast = backend.fir(x, taps, up, down, margins)
    return plain_fir(x, taps, up, down, margins) if fast is None else fast


def plain_fir(x: Tensor, taps: np.ndarray, up: int, down: int, padding: Any) -> Tensor:
    """`fir` with no kernel of a backend's own. A 2-D filter is split into a sum of separable ones."""
    pairs = [(taps, taps)]
    if taps.ndim == 2:
        left, strengths, right = np.linalg.svd(taps)
        floor = strengths[0] * (1e-7 if keras.backend.standardize_dtype(x.dtype) == "float32" else 1e-3)
        pairs = [(left[:, i] * s**0.5, right[i] * s**0.5) for i, s in enumerate(strengths) if s > floor]
    terms = [_along(_along(x, 1, column, up, down, padding[0]), 2, row, up, down, padding[1]) for column, row in pairs]
    return sum(terms[1:], terms[0])


def upsample(x: Tensor, taps: Sequence[float] = BINOMIAL) -> Tensor:
    """Doubles height and width, keeping the mean."""
    return fir(x, 2 * normalised(taps), up=2, padding=((len(taps) + 1) // 2, (len(taps) - 2) // 2))


def downsample(x: Tensor, taps: Sequence[float] = BINOMIAL) -> Tensor:
    """Halves height and width, keeping the mean."""
    return fir(x, normalised(taps), down=2, padding=((len(taps) - 1) // 2, (len(taps) - 2) // 2))


def blur(x: Tensor, taps: Sequence[float] = (1, 2, 1)) -> Tensor:
    return fir(x, normalised(taps), padding=(len(taps) // 2, (len(taps) - 1) // 2))


def normalised(taps: Sequence[float]) -> np.ndarray:
    return np.asarray(taps, "float64") / np.sum(taps)


def _along(x: Tensor, axis: int, taps: np.ndarray, up: int, down: int, padding: tuple[int, int]) -> Tensor:
    _, height, width, channels = x.shape
    length = x.shape[axis]
    count = (length * up + sum(padding) - len(taps)) // down + 1
    x = ops.reshape(x, (-1, length, width * channels if axis == 1 else channels))
    if len(taps) <= SHORT and up == 1 and min(padding) >= 0:
        x = ops.pad(x, ((0, 0), padding, (0, 0)))
        terms = [float(tap) * x[:, i : i + (count - 1) * down + 1 : down] for i, tap in enumerate(taps[::-1])]
        y = sum(terms[1:], terms[0])
    else:
        lag = np.arange(count)[:, None] * down + len(taps) - 1 - padding[0] - np.arange(length) * up
        band = np.where((lag >= 0) & (lag < len(taps)), taps[lag % len(taps)], 0).astype("float32")
        blocks = []
        for rows in np.array_split(band, 1 if count <= LONGEST_BAND else -(-2 * count // LONGEST_BAND)):
            used = np.flatnonzero(rows.any(axis=0))
            columns = slice(None) if count <= LONGEST_BAND else slice(used[0], used[-1] + 1)
            blocks.append(ops.matmul(ops.cast(rows[:, columns], x.dtype), x[:, columns]))
        y = ops.concatenate(blocks, axis=1)
    return ops.reshape(y, (-1, count, width, channels) if axis == 1 else (-1, height, count, channels))
