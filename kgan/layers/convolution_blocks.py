"""DCGAN's two blocks (Radford et al., 2016). Padding is symmetric for any kernel size; weights start at N(0, 0.02)."""

from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register, resized
from kgan.layers.norms import build_norm, normalise
from kgan.layers.spectral_norm import maybe_spectral_norm
from kgan.layers.stock_convolutions import Conv2D, Conv2DTranspose, ResizeConv2D


class _Block(Layer):
    factor: float

    def __init__(
        self,
        filters: int,
        kernel_size: int,
        norm: str | None,
        activation: str | None,
        spectral_norm: bool,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.filters = filters
        self.kernel_size = kernel_size
        self.norm = norm
        self.activation = activation
        self.spectral_norm = spectral_norm

    def build(self, x_shape: Shape, condition_shape: Shape | None = None) -> None:
        self.convolution = maybe_spectral_norm(self.new_convolution(), self.spectral_norm)
        self.convolution.build((None, None, None, x_shape[-1]))
        self.normalisation = build_norm(
            self.norm, self.compute_output_shape(x_shape), condition_shape, self.dtype_policy
        )

    def new_convolution(self) -> keras.Layer:
        # Keras's "same" pads unevenly for odd kernels, which would move the sampling grid by a pixel.
        padding = "valid" if self.kernel_size % 2 else "same"
        kind = Conv2DTranspose if self.factor > 1 else Conv2D
        return kind(self.filters, self.kernel_size, 2, padding, **self.options(0.02))

    def options(self, deviation: float) -> dict[str, Any]:
        normal = keras.initializers.RandomNormal(0.0, deviation)
        return {"use_bias": False, "kernel_initializer": normal, "dtype": self.dtype_policy}

    def call(self, x: Tensor, condition: Tensor | None = None, training: bool = False) -> Tensor:
        x = normalise(self.normalisation, self.convolve(x, training), condition, training)
        return keras.activations.get(self.activation)(x)

    def convolve(self, x: Tensor, training: bool) -> Tensor:
        raise NotImplementedError

    def compute_output_shape(self, x_shape: Shape, condition_shape: Shape | None = None) -> Shape:
        return resized(x_shape, self.factor, self.filters)


@register
class UpBlock(_Block):
    """Doubles height and width: a transposed convolution, a norm and an activation.

    Called on `(x, condition)`, its batch norm is conditional. With `resize` it repeats pixels and convolves them with
    an odd kernel instead, which makes no checkerboard (Odena et al., 2016).
    """

    factor = 2

    def __init__(
        self,
        filters: int,
        kernel_size: int = 4,
        norm: str | None = "batch",
        activation: str | None = "relu",
        spectral_norm: bool = False,
        resize: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(filters, kernel_size, norm, activation, spectral_norm, **kwargs)
        if resize and kernel_size % 2 == 0:
            raise InputError(f"resize needs an odd kernel_size, such as 3, got {kernel_size}")
        self.resize = resize

    def new_convolution(self) -> keras.Layer:
        if self.resize:  # four weights meet in each tap of the transposed form, so they start at half the spread
            return ResizeConv2D(self.filters, self.kernel_size, **self.options(0.01))
        return super().new_convolution()

    def convolve(self, x: Tensor, training: bool) -> Tensor:
        x = self.convolution(x, training=training)
        kept = slice(self.kernel_size // 2, 1 - self.kernel_size // 2 or None)
        return x[:, kept, kept] if self.kernel_size % 2 and not self.resize else x


@register
class DownBlock(_Block):
    """Halves height and width: a strided convolution, a norm and an activation (by default leaky, with slope 0.2)."""

    factor = 0.5

    def __init__(
        self,
        filters: int,
        kernel_size: int = 4,
        norm: str | None = "batch",
        activation: str | None = "leaky_relu",
        spectral_norm: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(filters, kernel_size, norm, activation, spectral_norm, **kwargs)

    def convolve(self, x: Tensor, training: bool) -> Tensor:
        if self.kernel_size % 2:
            margin = (self.kernel_size // 2,) * 2
            x = ops.pad(x, ((0, 0), margin, margin, (0, 0)))
        return self.convolution(x, training=training)
