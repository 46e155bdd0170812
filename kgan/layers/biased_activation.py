from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register
from kgan.ops import activate


@register
class BiasedLeakyReLU(Layer):
    """A bias for each channel, then a leaky ReLU of slope 0.2."""

    def build(self, input_shape: Shape) -> None:
        self.bias = self.add_weight(input_shape[-1:], "zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        return activate(x, self.bias.value)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
