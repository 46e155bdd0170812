import math
from typing import Any

import keras

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register
from kgan.layers.biased_activation import BiasedLeakyReLU
from kgan.ops import convolve, grouped_convolve


@register
class InvertedBottleneck(Layer):
    """R3GAN's residual block (Huang et al., 2024): 1x1 to twice the width, 3x3 in `groups`, and 1x1 back.

    It has no normalisation. Instead it starts as the identity, with weights scaled for a network of `depth` blocks
    (Zhang et al., 2019).
    """

    def __init__(self, groups: int, depth: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.groups = groups
        self.depth = depth
        self.activations = [BiasedLeakyReLU(dtype=self.dtype_policy, name=f"activation{i}") for i in range(2)]

    def build(self, input_shape: Shape) -> None:
        width, wide = input_shape[-1], 2 * input_shape[-1]
        if self.groups < 1 or wide % self.groups:
            raise InputError(f"{self.groups} groups don't divide twice the width of {width}")
        variance = 2 / (1 + 0.2**2) / math.sqrt(self.depth)
        first, second = (keras.initializers.VarianceScaling(variance, distribution="untruncated_normal") for _ in "12")
        self.expand = self.add_weight((1, 1, width, wide), first, name="expand")
        self.mix = self.add_weight((3, 3, wide // self.groups, wide), second, name="mix")
        self.project = self.add_weight((1, 1, wide, width), "zeros", name="project")
        for activation in self.activations:
            activation.build((wide,))

    def call(self, x: Tensor) -> Tensor:
        y = self.activations[0](convolve(x, self.expand))
        y = self.activations[1](grouped_convolve(y, self.mix))
        return x + convolve(y, self.project)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
