"""Winograd's 3x3 convolution, with a quarter of the multiplications, for any batch size and in any runtime's ops."""

from typing import Any

import numpy as np
import tensorflow as tf

from kgan.backend.winograd import transforms

TILE = 4
LEAST_CHANNELS = 64  # below this the transforms cost what they save
LEAST_PIXELS = 1024  # below this, reading kernels that are four times the size does


def suits(op: Any) -> bool:
    """Whether this op is a convolution that `convolve` computes, and is large enough to gain."""
    if op.type != "Conv2D" or op.get_attr("padding") != b"SAME":
        return False
    (_, height, width, channels), kernel = op.inputs[0].shape, op.inputs[1].shape
    plain = {*op.get_attr("strides"), *op.get_attr("dilations")} == {1} and kernel[:3] == (3, 3, channels)
    tiled = height and width and height % TILE == width % TILE == 0 and height * width >= LEAST_PIXELS
    return bool(plain and tiled and min(kernel[2:]) >= LEAST_CHANNELS)


def convolve(x: Any, kernel: np.ndarray) -> Any:
    """Keeps the size. Each 6x6 patch is transformed, has its channels mixed point by point, and is taken back."""
    (_, height, width, channels), filters, side = x.shape, kernel.shape[-1], TILE + 2
    tiles = height * width // TILE**2
    into, of_kernel, back = transforms(TILE, 3)
    weights = np.tensordot(of_kernel, kernel.reshape(9, channels, filters), 1)

    places = np.arange((height + 2) * (width + 2), dtype="int32").reshape(height + 2, width + 2)
    patches = np.lib.stride_tricks.sliding_window_view(places, (side, side))[::TILE, ::TILE]
    x = tf.reshape(tf.pad(x, [[0, 0], [1, 1], [1, 1], [0, 0]]), (-1, places.size, channels))
    x = tf.reshape(tf.gather(x, patches.transpose(2, 3, 0, 1).ravel(), axis=1), (-1, side**2, tiles * channels))
    x = tf.reshape(tf.matmul(into, x), (-1, side**2, tiles, channels))
    y = tf.reshape(tf.matmul(x, weights), (-1, side**2, tiles * filters))
    y = tf.matmul(back, y)
    order = np.arange(height * width, dtype="int32").reshape(TILE, TILE, height // TILE, -1).transpose(2, 0, 3, 1)
    y = tf.gather(tf.reshape(y, (-1, height * width, filters)), order.ravel(), axis=1)
    return tf.reshape(y, (-1, height, width, filters))
