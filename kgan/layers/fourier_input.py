import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register
from kgan.layers.equalized import EqualizedDense


@register
class FourierInput(Layer):
    """A first feature map made of plane waves, which w turns and moves as one (Karras et al., 2021). Call it on w.

    The frozen frequencies lie within `bandwidth`, and the map has `size` samples at `rate`, both for each unit of
    length. `transform` is the user's own move: a 3x3 matrix from (x, y) in the image to (x, y) on the canvas, in
    those units and about the centre.
    """

    def __init__(self, channels: int, size: Sequence[int], rate: float, bandwidth: float, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        self.channels = channels
        self.size = tuple(size)
        self.rate = rate
        self.bandwidth = bandwidth

    def build(self, w_shape: Shape) -> None:
        self.pose = EqualizedDense(
            4, initial_bias=(1.0, 0.0, 0.0, 0.0), initial_scale=0.0, dtype="float32", name="affine"
        )
        self.pose.build(w_shape)
        self.mixing = EqualizedDense(self.channels, use_bias=False, dtype="float32", name="mixing")
        self.mixing.build((None, self.channels))
        turns = keras.initializers.RandomUniform(-0.5, 0.5)
        self.phases = self.add_weight((self.channels,), turns, trainable=False, name="phases")
        self.frequencies = self.add_weight((self.channels, 2), self._in_a_disc, trainable=False, name="frequencies")
        self.transform = self.add_weight((3, 3), "identity", trainable=False, name="transform")

    def _in_a_disc(self, shape: Shape, dtype: str) -> Tensor:
        angles, areas = ops.unstack(keras.random.uniform(shape, dtype=dtype), axis=1)
        directions = ops.stack([ops.cos(2 * math.pi * angles), ops.sin(2 * math.pi * angles)], axis=1)
        return directions * ops.sqrt(areas)[:, None] * self.bandwidth

    def call(self, w: Tensor) -> Tensor:
        pose = self.pose(w)
        cos, sin, dx, dy = ops.split(pose * ops.rsqrt(ops.sum(ops.square(pose[:, :2]), 1, keepdims=True)), 4, axis=1)
        # Each wave as the learned pose leaves it, and then as the user's transform does.
        u, v = self.frequencies[:, 0], self.frequencies[:, 1]
        u, v = u * cos + v * sin, v * cos - u * sin
        phases = self.phases - u * dx - v * dy
        u, v, offset = (u * self.transform[0, i] + v * self.transform[1, i] for i in range(3))
        # Waves that a zoom has pushed towards the Nyquist frequency fade out.
        excess = (ops.sqrt(u * u + v * v) - self.bandwidth) / (self.rate / 2 - self.bandwidth)
        y, x = ((np.arange(side, dtype="float32")[:, None] - (side - 1) / 2) / self.rate for side in self.size)
        turns = (u[:, None] * x + (phases + offset)[:, None])[:, None] + (v[:, None] * y)[:, :, None]
        return self.mixing(ops.sin(2 * math.pi * turns) * ops.clip(1 - excess, 0.0, 1.0)[:, None, None])

    def compute_output_shape(self, w_shape: Shape) -> Shape:
        return (w_shape[0], *self.size, self.channels)
