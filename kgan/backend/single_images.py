"""Convolutions that stay fast on a batch of one, which is how translators train and translate.

At batch 1, TensorFlow hands oneDNN a 2-D kernel in a layout for which, with AVX2, it has only its reference loop:
some 200 times slower. The same convolution in 3-D, one slice deep, is spared that, and so are its derivatives.
On the smallest maps, oneDNN spends longer reordering a kernel than using it, so those are matrix products.
"""

import functools

import keras
import numpy as np
from keras import ops

from kgan.backend.state import Tensor

SMALL_MAP = 16  # positions


def conv(x: Tensor, kernel: Tensor, strides: int = 1, padding: str = "valid") -> Tensor:
    if not _is_affected(x):
        return ops.conv(x, kernel, strides, padding)
    _, height, width, channels = x.shape
    if _halves_a_small_map(height, width, kernel, strides, padding):
        patches = ops.matmul(_patches(height, width), ops.reshape(x, (-1, channels)))
        y = ops.matmul(ops.reshape(patches, (-1, 16 * channels)), ops.reshape(kernel, (16 * channels, -1)))
        return ops.reshape(y, (1, height // 2, width // 2, -1))
    return ops.squeeze(ops.conv(*_deepened(x, kernel), (1, strides, strides), padding), 1)


def conv_transpose(x: Tensor, kernel: Tensor, strides: int = 1, padding: str = "valid") -> Tensor:
    if not _is_affected(x):
        return ops.conv_transpose(x, kernel, strides, padding)
    height, width, channels = 2 * x.shape[1], 2 * x.shape[2], x.shape[3]
    if _halves_a_small_map(height, width, kernel, strides, padding):
        import tensorflow as tf

        patches = tf.matmul(ops.reshape(x, (-1, channels)), ops.reshape(kernel, (-1, channels)), transpose_b=True)
        y = ops.matmul(_patches(height, width).T, ops.reshape(patches, (-1, kernel.shape[2])))
        return ops.reshape(y, (1, height, width, -1))
    return ops.squeeze(ops.conv_transpose(*_deepened(x, kernel), (1, strides, strides), padding), 1)


def _halves_a_small_map(height: int, width: int, kernel: Tensor, strides: int, padding: str) -> bool:
    even = height % 2 == width % 2 == 0
    return even and height * width <= 4 * SMALL_MAP and (*kernel.shape[:2], strides, padding) == (4, 4, 2, "same")


def _patches(height: int, width: int) -> np.ndarray:
    """The matrix of zeros and ones that lays out a map's 4x4 patches, at stride 2, one after another."""
    pixels = np.pad(np.eye(height * width, dtype="float32").reshape(height, width, -1), ((1, 1), (1, 1), (0, 0)))
    windows = np.lib.stride_tricks.sliding_window_view(pixels, (4, 4), axis=(0, 1))[::2, ::2]
    return windows.transpose(0, 1, 3, 4, 2).reshape(-1, height * width)


def _deepened(x: Tensor, kernel: Tensor) -> tuple[Tensor, Tensor]:
    return ops.expand_dims(x, 1), ops.expand_dims(kernel, 0)


def _is_affected(x: Tensor) -> bool:
    """Never so in an export, whose batch size is unknown."""
    single = x.shape[0] == 1 and None not in tuple(x.shape)
    return single and keras.backend.standardize_dtype(x.dtype) == "float32" and _tensorflow_on_a_cpu()


@functools.cache
def _tensorflow_on_a_cpu() -> bool:
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return all(device.device_type == "CPU" for device in tf.config.get_visible_devices())
