"""Convolutions that stay fast on a batch of one, which is how translators train and translate.

At batch 1, TensorFlow hands oneDNN a 2-D kernel in a layout for which, with AVX2, it has only its reference loop:
some 200 times slower. The same convolution in 3-D, one slice deep, is spared that, and so are its derivatives.
"""

import functools

import keras
from keras import ops

from kgan.backend.state import Tensor


def conv(x: Tensor, kernel: Tensor, strides: int, padding: str = "valid") -> Tensor:
    if not _is_affected(x):
        return ops.conv(x, kernel, strides, padding)
    return ops.squeeze(ops.conv(*_deepened(x, kernel), (1, strides, strides), padding), 1)


def conv_transpose(x: Tensor, kernel: Tensor, strides: int, padding: str = "valid") -> Tensor:
    if not _is_affected(x):
        return ops.conv_transpose(x, kernel, strides, padding)
    return ops.squeeze(ops.conv_transpose(*_deepened(x, kernel), (1, strides, strides), padding), 1)


def _deepened(x: Tensor, kernel: Tensor) -> tuple[Tensor, Tensor]:
    return ops.expand_dims(x, 1), ops.expand_dims(kernel, 0)


def _is_affected(x: Tensor) -> bool:
    """Never so in an export, whose batch size is unknown."""
    return x.shape[0] == 1 and keras.backend.standardize_dtype(x.dtype) == "float32" and _tensorflow_on_a_cpu()


@functools.cache
def _tensorflow_on_a_cpu() -> bool:
    if keras.backend.backend() != "tensorflow":
        return False
    import tensorflow as tf

    return all(device.device_type == "CPU" for device in tf.config.get_visible_devices())
