"""Keras's convolutions, with the same weights, on `backend`'s fast forms. They take one stride and no dilation."""

import keras

from kgan import backend
from kgan.backend import Tensor
from kgan.layers.base import Shape, resized
from kgan.ops import BOX, convolve


class Conv2D(keras.layers.Conv2D):
    def convolution_op(self, inputs: Tensor, kernel: Tensor) -> Tensor:
        return backend.conv(inputs, kernel, self.strides[0], self.padding)


class Conv2DTranspose(keras.layers.Conv2DTranspose):
    def call(self, inputs: Tensor) -> Tensor:
        x = backend.conv_transpose(inputs, self.kernel, self.strides[0], self.padding)
        return self.activation(x + self.bias if self.use_bias else x)


class ResizeConv2D(keras.layers.Conv2D):
    """Repeats each pixel 2x2 times and then convolves, at the cost of one transposed convolution."""

    def convolution_op(self, inputs: Tensor, kernel: Tensor) -> Tensor:
        return convolve(inputs, kernel, "up", BOX)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return resized(input_shape, 2, self.filters)
