from typing import Any

from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register


@register
class MinibatchDiscrimination(Layer):
    """Appends to each feature vector how close it is to the others in its batch (Salimans et al., 2016).

    Each of `kernels` projections to `dimensions` values gives one feature: the sum of exp(-L1 distance) over the
    other examples. Time and memory grow with the square of the batch.
    """

    def __init__(self, kernels: int = 50, dimensions: int = 5, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.kernels = kernels
        self.dimensions = dimensions

    def build(self, input_shape: Shape) -> None:
        if len(input_shape) != 2:
            raise InputError(f"MinibatchDiscrimination takes (batch, features): flatten shape {input_shape} first")
        self.projection = self.add_weight((input_shape[1], self.dimensions * self.kernels), name="projection")

    def call(self, x: Tensor) -> Tensor:
        projected = ops.transpose(ops.cast(ops.matmul(x, self.projection), "float32"))
        parts = ops.split(projected, self.dimensions)  # each (kernels, batch)
        distances = sum(ops.abs(ops.expand_dims(part, 2) - ops.expand_dims(part, 1)) for part in parts)
        closeness = ops.transpose(ops.sum(ops.exp(-distances), axis=2)) - 1
        return ops.concatenate([x, ops.cast(closeness, x.dtype)], axis=1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], input_shape[1] + self.kernels)
