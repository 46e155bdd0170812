from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class Maxout(Layer):
    """Each unit is the largest of `pieces` affine functions (Goodfellow et al., 2013).

    Weights start uniform within `scale` of zero.
    """

    def __init__(self, units: int, pieces: int = 5, scale: float = 0.005, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units
        self.pieces = pieces
        self.scale = scale

    def build(self, input_shape: Shape) -> None:
        initializer = keras.initializers.RandomUniform(-self.scale, self.scale)
        self.kernel = self.add_weight((input_shape[-1], self.units * self.pieces), initializer, name="kernel")
        self.bias = self.add_weight((self.units * self.pieces,), "zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        return ops.max(ops.reshape(ops.matmul(x, self.kernel) + self.bias, (-1, self.units, self.pieces)), axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], self.units)
