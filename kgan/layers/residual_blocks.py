"""The residual blocks of WGAN-GP and SNGAN (Gulrajani et al., 2017; Miyato et al., 2018)."""

from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register, resized
from kgan.layers.norms import build_norm, normalise
from kgan.layers.spectral_norm import maybe_spectral_norm
from kgan.layers.stock_convolutions import Conv2D
from kgan.ops import pool, repeat


def _convolution(block: Any, channels: int, kernel_size: int) -> keras.layers.Layer:
    """Glorot uniform, with a gain of sqrt(2) on the residual path."""
    initializer = keras.initializers.VarianceScaling(2.0 if kernel_size > 1 else 1.0, "fan_avg", "uniform")
    layer = Conv2D(block.filters, kernel_size, padding="same", kernel_initializer=initializer, dtype=block.dtype_policy)
    layer = maybe_spectral_norm(layer, block.spectral_norm)
    layer.build((None, None, None, channels))
    return layer


@register
class ResidualUpBlock(Layer):
    """Doubles height and width: norm, ReLU, repeat, 3x3, norm, ReLU, 3x3, beside a 1x1 shortcut.

    Called on `(x, condition)`, its batch norms are conditional.
    """

    def __init__(self, filters: int, norm: str | None = "batch", spectral_norm: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.filters = filters
        self.norm = norm
        self.spectral_norm = spectral_norm

    def build(self, x_shape: Shape, condition_shape: Shape | None = None) -> None:
        self.first_norm = build_norm(self.norm, x_shape, condition_shape, self.dtype_policy)
        self.first = _convolution(self, x_shape[-1], 3)
        self.second_norm = build_norm(self.norm, self.compute_output_shape(x_shape), condition_shape, self.dtype_policy)
        self.second = _convolution(self, self.filters, 3)
        self.shortcut = _convolution(self, x_shape[-1], 1)

    def call(self, x: Tensor, condition: Tensor | None = None, training: bool = False) -> Tensor:
        y = self.first(repeat(ops.relu(normalise(self.first_norm, x, condition, training))), training=training)
        y = self.second(ops.relu(normalise(self.second_norm, y, condition, training)), training=training)
        # A 1x1 convolution commutes with repeating, and costs a quarter as much before it.
        return y + repeat(self.shortcut(x, training=training))

    def compute_output_shape(self, x_shape: Shape, condition_shape: Shape | None = None) -> Shape:
        return resized(x_shape, 2, self.filters)


@register
class ResidualDownBlock(Layer):
    """ReLU, 3x3, ReLU, 3x3 and, if `downsample`, average pooling, beside a shortcut that is 1x1 if shapes differ.

    A network's `first` block takes images, so it has no leading ReLU.
    """

    def __init__(
        self, filters: int, downsample: bool = True, first: bool = False, spectral_norm: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.filters = filters
        self.downsample = downsample
        self.first = first
        self.spectral_norm = spectral_norm

    def build(self, input_shape: Shape) -> None:
        self.convolutions = [_convolution(self, channels, 3) for channels in (input_shape[-1], self.filters)]
        reshapes = self.downsample or input_shape[-1] != self.filters
        self.shortcut = _convolution(self, input_shape[-1], 1) if reshapes else None

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        y = self.convolutions[0](x if self.first else ops.relu(x), training=training)
        y = self.convolutions[1](ops.relu(y), training=training)
        if self.downsample:
            x, y = pool(x), pool(y)
        return y + (x if self.shortcut is None else self.shortcut(x, training=training))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return resized(input_shape, 0.5 if self.downsample else 1, self.filters)
