from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class PixelNorm(Layer):
    """Scales each pixel's feature vector, or each latent, to unit mean square (Karras et al., 2018)."""

    def call(self, x: Tensor) -> Tensor:
        mean_square = ops.mean(ops.square(ops.cast(x, "float32")), axis=-1, keepdims=True)
        return x * ops.cast(ops.rsqrt(mean_square + 1e-8), x.dtype)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
