from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register
from kgan.layers.spectral_norm import maybe_spectral_norm


@register
class ProjectionHead(Layer):
    """A logit: a linear function of the features, plus their dot product with the embedded condition.

    From Miyato and Koyama (2018). Call it on `(features, condition)`, two batches of vectors.
    """

    def __init__(self, spectral_norm: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.spectral_norm = spectral_norm

    def build(self, features_shape: Shape, condition_shape: Shape) -> None:
        self.linear, self.embedding = (
            maybe_spectral_norm(keras.layers.Dense(units, use_bias=False, dtype=self.dtype_policy), self.spectral_norm)
            for units in (1, features_shape[-1])
        )
        self.linear.build(features_shape)
        self.embedding.build(condition_shape)

    def call(self, features: Tensor, condition: Tensor, training: bool = False) -> Tensor:
        agreement = ops.sum(features * self.embedding(condition, training=training), axis=1, keepdims=True)
        return self.linear(features, training=training) + agreement

    def compute_output_shape(self, features_shape: Shape, condition_shape: Shape) -> Shape:
        return (features_shape[0], 1)
