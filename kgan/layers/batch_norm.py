from typing import Any

import keras
from keras import ops

from kgan import backend
from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class BatchNorm(keras.layers.BatchNormalization):
    """Keras's batch normalisation with the GAN papers' momentum and epsilon, and one fused kernel for feature maps."""

    def __init__(self, momentum: float = 0.9, epsilon: float = 1e-5, **kwargs: Any) -> None:
        super().__init__(momentum=momentum, epsilon=epsilon, **kwargs)

    def call(self, x: Tensor, training: bool | None = None) -> Tensor:
        shared = self.synchronized and not backend.SEES_WHOLE_BATCH
        plain_maps = ops.ndim(x) == 4 and self.axis in (-1, 3) and not shared and not self.renorm
        if not (training and self.trainable and plain_maps and self.variable_dtype == "float32"):
            return super().call(x, training=training)
        scale = self.gamma.value if self.scale else ops.ones(x.shape[-1:], "float32")
        offset = self.beta.value if self.center else ops.zeros(x.shape[-1:], "float32")
        y, mean, variance = backend.batch_norm(ops.cast(x, self.compute_dtype), scale, offset, self.epsilon)
        self.moving_mean.assign(self.momentum * self.moving_mean + (1 - self.momentum) * mean)
        self.moving_variance.assign(self.momentum * self.moving_variance + (1 - self.momentum) * variance)
        return y


@register
class ConditionalBatchNorm(Layer):
    """Batch normalisation whose scale and offset are linear in a condition (de Vries et al., 2017).

    Call it on `(x, condition)`. With one-hot conditions each class has a scale and an offset of its own.
    """

    def __init__(self, synchronized: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.synchronized = synchronized
        self.norm = BatchNorm(center=False, scale=False, synchronized=synchronized, dtype=self.dtype_policy)

    def build(self, x_shape: Shape, condition_shape: Shape) -> None:
        self.norm.build(x_shape)
        self.scale = self.add_weight((condition_shape[-1], x_shape[-1]), "zeros", name="scale")
        self.offset = self.add_weight((condition_shape[-1], x_shape[-1]), "zeros", name="offset")

    def call(self, x: Tensor, condition: Tensor, training: bool = False) -> Tensor:
        shape = (-1,) + (1,) * (ops.ndim(x) - 2) + (x.shape[-1],)
        scale, offset = (ops.reshape(ops.matmul(condition, weight), shape) for weight in (self.scale, self.offset))
        return self.norm(x, training=training) * (1 + scale) + offset

    def compute_output_shape(self, x_shape: Shape, condition_shape: Shape) -> Shape:
        return x_shape
