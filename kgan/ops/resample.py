"""Resampling by two. TensorFlow's own resizing has no second derivative, which a gradient penalty needs."""

from keras import ops

from kgan.backend import Tensor


def repeat(x: Tensor) -> Tensor:
    """Nearest-neighbour upsampling of NHWC maps."""
    _, height, width, channels = ops.shape(x)
    rows = ops.reshape(ops.concatenate([x, x], axis=-1), (-1, height, 2 * width * channels))
    return ops.reshape(ops.concatenate([rows, rows], axis=-1), (-1, 2 * height, 2 * width, channels))


def pool(x: Tensor) -> Tensor:
    """The mean of each 2x2 block of NHWC maps."""
    return ops.average_pool(x, 2, strides=2)
