from typing import Any

from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register
from kgan.layers.equalized import EqualizedDense
from kgan.ops import activate


@register
class AdaIN(Layer):
    """Gives each channel of each example the mean and deviation that a style asks for (Huang and Belongie, 2017).

    Call it on `(x, w)`. As in StyleGAN, an affine function of w gives the deviation less one, and then the mean.
    """

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs | {"autocast": False})

    def build(self, x_shape: Shape, w_shape: Shape) -> None:
        self.affine = EqualizedDense(2 * x_shape[-1], dtype="float32", name="affine")
        self.affine.build(w_shape)

    def call(self, x: Tensor, w: Tensor) -> Tensor:
        deviation, mean = ops.split(self.affine(w)[:, None, None], 2, axis=-1)
        centred = ops.cast(x, "float32")
        centred -= ops.mean(centred, axis=(1, 2), keepdims=True)
        scale = (deviation + 1) * ops.rsqrt(ops.mean(ops.square(centred), axis=(1, 2), keepdims=True) + 1e-8)
        return ops.cast(activate(centred, mean, scale=scale, leaky=False), self.compute_dtype)

    def compute_output_shape(self, x_shape: Shape, w_shape: Shape) -> Shape:
        return x_shape
