"""The normalisations that a block can be given by name."""

from typing import Any

import keras

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Shape
from kgan.layers.batch_norm import BatchNorm, ConditionalBatchNorm

NORMS = ("batch", "synchronized", "layer", None)


def build_norm(kind: str | None, shape: Shape, condition_shape: Shape | None, dtype: Any) -> keras.layers.Layer | None:
    """A built layer, or None. "synchronized" is batch norm over all replicas; a condition makes it conditional."""
    if kind not in NORMS:
        raise InputError(f"norm must be one of {NORMS}, got {kind!r}")
    if condition_shape is not None:
        if kind not in ("batch", "synchronized"):
            raise InputError(f"a block can only be conditioned through batch norm, but its norm is {kind!r}")
        layer = ConditionalBatchNorm(kind == "synchronized", dtype=dtype)
        layer.build(shape, condition_shape)
        return layer
    if kind is None:
        return None
    if kind == "layer":  # over height, width and channels together, with a scale and an offset for each channel
        layer = keras.layers.GroupNormalization(groups=1, epsilon=1e-5, dtype=dtype)
    else:
        gains = keras.initializers.RandomNormal(1.0, 0.02)
        layer = BatchNorm(gamma_initializer=gains, synchronized=kind == "synchronized", dtype=dtype)
    layer.build(shape)
    return layer


def normalise(norm: keras.layers.Layer | None, x: Tensor, condition: Tensor | None, training: bool) -> Tensor:
    if norm is None:
        return x
    return norm(x, training=training) if condition is None else norm(x, condition, training=training)
