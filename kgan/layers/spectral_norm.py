from typing import Any, Self

import keras
from keras import ops

from kgan.backend import Scope, Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register


@register
class SpectralNorm(Layer):
    """Runs a dense, convolution or embedding layer with its kernel over its largest singular value.

    As in Miyato et al. (2018), and unlike Keras's wrapper, the stored kernel is left alone and the gradient passes
    through the singular value. Each call makes one power iteration, which is kept only in training.
    """

    def __init__(self, layer: keras.layers.Layer, **kwargs: Any) -> None:
        # The norm is taken in float32. The wrapped layer casts its input and the kernel as it always does.
        super().__init__(**kwargs | {"dtype": "float32", "autocast": False})
        self.layer = layer
        self.output_axis = -2 if "Transpose" in type(layer).__name__ else -1

    def build(self, input_shape: Shape) -> None:
        if not self.layer.built:
            self.layer.build(input_shape)
        if self._kernel() is None:
            raise InputError(f"SpectralNorm needs a layer with a kernel or embeddings, got {type(self.layer).__name__}")
        shape = (self._kernel().shape[self.output_axis], 1)
        gaussian = keras.initializers.RandomNormal(0.0, 1.0)
        self.u = self.add_weight(shape, gaussian, trainable=False, autocast=False, name="u")

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        kernel = self._kernel().value
        by_output = ops.reshape(kernel, (-1, *kernel.shape[-2:]))
        matrix = ops.reshape(ops.moveaxis(by_output, self.output_axis, -1), (-1, self.u.shape[0]))
        v = _unit(ops.matmul(ops.stop_gradient(matrix), self.u))
        projected = ops.matmul(ops.transpose(v), matrix)
        u = _unit(ops.transpose(ops.stop_gradient(projected)))
        if training and self.trainable:
            self.u.assign(u)
        sigma = ops.sum(ops.matmul(projected, u))
        with Scope([(self._kernel(), kernel / ops.maximum(sigma, 1e-12))]):
            return self.layer(x)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return self.layer.compute_output_shape(input_shape)

    def _kernel(self) -> Any:
        return getattr(self.layer, "kernel", getattr(self.layer, "embeddings", None))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"layer": keras.layers.serialize(self.layer)}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**config | {"layer": keras.layers.deserialize(config["layer"])})


def maybe_spectral_norm(layer: keras.layers.Layer, wanted: bool) -> keras.layers.Layer:
    return SpectralNorm(layer) if wanted else layer


def _unit(vector: Tensor) -> Tensor:
    return vector / (ops.sqrt(ops.sum(ops.square(vector))) + 1e-12)
