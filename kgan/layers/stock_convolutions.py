"""Keras's convolutions, with the same weights, on `backend`'s fast forms. They take one stride and no dilation."""

import keras

from kgan import backend
from kgan.backend import Tensor


class Conv2D(keras.layers.Conv2D):
    def convolution_op(self, inputs: Tensor, kernel: Tensor) -> Tensor:
        return backend.conv(inputs, kernel, self.strides[0], self.padding)


class Conv2DTranspose(keras.layers.Conv2DTranspose):
    def call(self, inputs: Tensor) -> Tensor:
        x = backend.conv_transpose(inputs, self.kernel, self.strides[0], self.padding)
        return self.activation(x + self.bias if self.use_bias else x)
