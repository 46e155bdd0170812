from typing import Any

from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class ReflectionPadding(Layer):
    """Widens feature maps by `padding` on each side with their mirror image, without repeating the edge."""

    def __init__(self, padding: int = 1, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.padding = padding

    def call(self, x: Tensor) -> Tensor:
        return reflect(x, self.padding)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], *(side and side + 2 * self.padding for side in input_shape[1:3]), input_shape[3])


def reflect(x: Tensor, padding: int) -> Tensor:
    """TensorFlow's own mirror padding goes value by value. Splits and joins copy blocks, in their gradients too."""
    if not all(isinstance(side, int) and side > 2 * padding + 2 for side in x.shape[1:3]):
        return ops.pad(x, ((0, 0), (padding, padding), (padding, padding), (0, 0)), mode="reflect")
    for axis in (1, 2):
        side = x.shape[axis]
        parts = ops.split(x, [1, 1 + padding, side - 1 - padding, side - 1], axis)
        before, after = (part if padding == 1 else ops.flip(part, axis) for part in (parts[1], parts[3]))
        x = ops.concatenate([before, *parts, after], axis)
    return x
