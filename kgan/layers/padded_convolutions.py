"""The translation papers' convolutions: padded alike on every side, with weights that start at N(0, 0.02)."""

from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor, conv, conv_transpose, mirrored_conv
from kgan.layers.base import Layer, Shape, register, resized
from kgan.layers.reflection_padding import reflect


class _Convolution(Layer):
    def __init__(self, filters: int, kernel_size: int, use_bias: bool, activation: str | None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.filters = filters
        self.kernel_size = kernel_size
        self.use_bias = use_bias
        self.activation = activation
        self.padding = (kernel_size - 1) // 2

    def add_weights(self, *channels: int) -> None:
        shape = (self.kernel_size, self.kernel_size, *channels)
        self.kernel = self.add_weight(shape, keras.initializers.RandomNormal(0.0, 0.02), name="kernel")
        self.bias = self.add_weight((self.filters,), "zeros", name="bias") if self.use_bias else None

    def call(self, x: Tensor) -> Tensor:
        x = self.convolve(x)
        return keras.activations.get(self.activation)(ops.add(x, self.bias) if self.use_bias else x)

    def convolve(self, x: Tensor) -> Tensor:
        raise NotImplementedError


@register
class PaddedConv(_Convolution):
    """A convolution over maps widened by (`kernel_size` - 1) // 2 on each side, with zeros or by reflection."""

    def __init__(
        self,
        filters: int,
        kernel_size: int = 3,
        strides: int = 1,
        reflect: bool = False,
        use_bias: bool = True,
        activation: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(filters, kernel_size, use_bias, activation, **kwargs)
        self.strides = strides
        self.reflect = reflect

    def build(self, input_shape: Shape) -> None:
        self.add_weights(input_shape[-1], self.filters)

    def convolve(self, x: Tensor) -> Tensor:
        if self.reflect:
            fast = mirrored_conv(x, self.kernel) if self.strides == 1 else None
            return conv(reflect(x, self.padding), self.kernel, self.strides) if fast is None else fast
        divisible = all(isinstance(side, int) and side % self.strides == 0 for side in x.shape[1:3])
        if divisible and self.kernel_size - self.strides == 2 * self.padding:  # only then is Keras's padding even
            return conv(x, self.kernel, self.strides, "same")
        margin = (self.padding, self.padding)
        return conv(ops.pad(x, ((0, 0), margin, margin, (0, 0))), self.kernel, self.strides)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        lost = self.kernel_size - 2 * self.padding
        return (
            input_shape[0],
            *(side and (side - lost) // self.strides + 1 for side in input_shape[1:3]),
            self.filters,
        )


@register
class PaddedConvTranspose(_Convolution):
    """Doubles height and width: the transpose of a `PaddedConv` with stride 2."""

    def __init__(
        self, filters: int, kernel_size: int = 4, use_bias: bool = True, activation: str | None = None, **kwargs: Any
    ) -> None:
        super().__init__(filters, kernel_size, use_bias, activation, **kwargs)

    def build(self, input_shape: Shape) -> None:
        self.add_weights(self.filters, input_shape[-1])

    def convolve(self, x: Tensor) -> Tensor:
        if self.kernel_size % 2 == 0:
            return conv_transpose(x, self.kernel, 2, "same")
        y = conv_transpose(x, self.kernel, 2)
        if None not in tuple(x.shape):  # the gradient of this form copies rows, and that of the other single values
            return ops.slice(y, (0, self.padding, self.padding, 0), self.compute_output_shape(x.shape))
        kept = slice(self.padding, 1 - self.padding or None)
        return y[:, kept, kept]

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return resized(input_shape, 2, self.filters)
