from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class LearnedConstant(Layer):
    """One learned value of `shape`, repeated for each example of the batch that it is called on (Karras et al., 2019).

    It starts at N(`mean`, `stddev`).
    """

    def __init__(self, shape: Sequence[int], mean: float = 0.0, stddev: float = 1.0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.shape = tuple(shape)
        self.mean = mean
        self.stddev = stddev

    def build(self, input_shape: Shape) -> None:
        self.value = self.add_weight(self.shape, keras.initializers.RandomNormal(self.mean, self.stddev), name="value")

    def call(self, batch: Tensor) -> Tensor:
        return ops.broadcast_to(self.value[None], (ops.shape(batch)[0], *self.shape))

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], *self.shape)
