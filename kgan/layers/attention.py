from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register
from kgan.layers.spectral_norm import maybe_spectral_norm


@register
class SelfAttention(Layer):
    """Lets every position draw on every other (Zhang et al., 2019). It starts as the identity.

    As in the authors' code, keys and values are max-pooled by two, and have an eighth and a half of the channels.
    """

    def __init__(self, spectral_norm: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.spectral_norm = spectral_norm

    def build(self, input_shape: Shape) -> None:
        channels = input_shape[-1]
        narrow, half = max(channels // 8, 1), max(channels // 2, 1)
        self.query = self._projection(channels, narrow)
        self.key = self._projection(channels, narrow)
        self.value = self._projection(channels, half)
        self.result = self._projection(half, channels)
        self.gain = self.add_weight((), "zeros", name="gain")

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        _, height, width, _ = ops.shape(x)
        query = _as_sequence(self.query(x, training=training))
        key, value = (
            _as_sequence(ops.max_pool(layer(x, training=training), 2, strides=2)) for layer in (self.key, self.value)
        )
        weights = ops.softmax(ops.cast(ops.matmul(query, ops.swapaxes(key, 1, 2)), "float32"))
        attended = ops.reshape(ops.matmul(ops.cast(weights, x.dtype), value), (-1, height, width, value.shape[-1]))
        return x + self.gain * self.result(attended, training=training)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape

    def _projection(self, inputs: int, outputs: int) -> keras.layers.Layer:
        convolution = keras.layers.Conv2D(outputs, 1, use_bias=False, dtype=self.dtype_policy)
        layer = maybe_spectral_norm(convolution, self.spectral_norm)
        layer.build((None, None, None, inputs))
        return layer


def _as_sequence(x: Tensor) -> Tensor:
    _, height, width, channels = ops.shape(x)
    return ops.reshape(x, (-1, height * width, channels))
