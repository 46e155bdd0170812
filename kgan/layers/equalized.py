"""Layers with an equalised learning rate (Karras et al., 2018).

Weights are stored at unit scale and scaled for their fan-in at each use, so Adam moves every layer at the same pace.
"""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError, require_positive
from kgan.layers.base import Layer, Shape, register, resized
from kgan.ops import BINOMIAL, activate, convolve

RESAMPLING = {None: 1, "up": 2, "down": 0.5}


class Equalized(Layer):
    """A kernel and a bias that are scaled in float32, and an activation after them."""

    activation: str | None
    use_bias: bool
    gain: float
    output_gain: float
    lr_multiplier = initial_scale = 1.0
    clamp: float | None = None

    def add_kernel_and_bias(self, shape: Shape, bias_initializer: Any = "zeros") -> None:
        if self.activation not in (None, "leaky_relu"):
            raise InputError(f'activation must be None or "leaky_relu", got {self.activation!r}')
        require_positive(width=shape[-1])
        normal = keras.initializers.RandomNormal(0.0, self.initial_scale / self.lr_multiplier)
        self.kernel = self.add_weight(shape, normal, autocast=False, name="kernel")
        if self.use_bias:
            self.bias = self.add_weight(shape[-1:], bias_initializer, autocast=False, name="bias")

    def scaled_kernel(self) -> Tensor:
        return self.kernel * (self.gain * self.lr_multiplier / math.sqrt(math.prod(self.kernel.shape[:-1])))

    def finish(self, x: Tensor, *offsets: Tensor, scale: Tensor | None = None) -> Tensor:
        biases = [self.bias * self.lr_multiplier] if self.use_bias else []
        leaky = self.activation is not None
        if not (biases or offsets or leaky or self.clamp) and scale is None and self.output_gain == 1:
            return x
        return activate(x, *offsets, *biases, scale=scale, leaky=leaky, gain=self.output_gain, clamp=self.clamp)


@register
class EqualizedDense(Equalized):
    """A dense layer whose kernel is multiplied by `gain` / sqrt(fan-in), and its activation by `output_gain`.

    It learns `lr_multiplier` times as fast as the rest of the network. The bias starts at `initial_bias`,
    and the kernel at `initial_scale` times its usual spread.
    """

    def __init__(
        self,
        units: int,
        activation: str | None = None,
        use_bias: bool = True,
        gain: float = 1.0,
        output_gain: float = 1.0,
        lr_multiplier: float = 1.0,
        initial_bias: float | Sequence[float] = 0.0,
        initial_scale: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.activation = activation
        self.use_bias = use_bias
        self.gain = gain
        self.output_gain = output_gain
        self.lr_multiplier = lr_multiplier
        self.initial_bias = initial_bias
        self.initial_scale = initial_scale

    def build(self, input_shape: Shape) -> None:
        bias = keras.initializers.Constant(np.divide(self.initial_bias, self.lr_multiplier).tolist())
        self.add_kernel_and_bias((input_shape[-1], self.units), bias)

    def call(self, x: Tensor) -> Tensor:
        return self.finish(ops.matmul(x, ops.cast(self.scaled_kernel(), x.dtype)))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], self.units)


@register
class EqualizedConv2D(Equalized):
    """A convolution with the gains of `EqualizedDense`, whose output is held within `clamp`.

    `resample` is "up" or "down", by 2, through the filter `taps`. With taps (1, 1) that is nearest-neighbour
    upsampling before the convolution, or average pooling after it.
    """

    def __init__(
        self,
        filters: int,
        kernel_size: int = 3,
        activation: str | None = None,
        use_bias: bool = True,
        gain: float = 1.0,
        output_gain: float = 1.0,
        clamp: float | None = None,
        resample: str | None = None,
        taps: Sequence[float] = BINOMIAL,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if resample not in RESAMPLING or kernel_size % 2 == 0:
            raise InputError(
                f'expected an odd kernel_size and resample "up" or "down", got {kernel_size}, {resample!r}'
            )
        self.filters = filters
        self.kernel_size = kernel_size
        self.activation = activation
        self.use_bias = use_bias
        self.gain = gain
        self.output_gain = output_gain
        self.clamp = clamp
        self.resample = resample
        self.taps = tuple(taps)

    def build(self, input_shape: Shape) -> None:
        self.add_kernel_and_bias((self.kernel_size, self.kernel_size, input_shape[-1], self.filters))

    def call(self, x: Tensor) -> Tensor:
        return self.finish(convolve(x, self.scaled_kernel(), self.resample, self.taps))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return resized(input_shape, RESAMPLING[self.resample], self.filters)
