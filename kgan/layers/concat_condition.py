from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register


@register
class ConcatCondition(Layer):
    """Appends a condition to the channels of `x` (Mirza and Osindero, 2014). Call it on `(x, condition)`.

    A vector is repeated at every position. An image is averaged down to the size of `x`.
    """

    def build(self, x_shape: Shape, condition_shape: Shape) -> None:
        sides = zip(x_shape[1:-1], condition_shape[1:-1], strict=False)
        if len(condition_shape) > 2 and (len(x_shape) != 4 or any(a != b and b % a for a, b in sides)):
            raise InputError(f"a condition of shape {condition_shape} can't be averaged down to {x_shape}")

    def call(self, x: Tensor, condition: Tensor) -> Tensor:
        if ops.ndim(condition) == 2:
            condition = ops.reshape(condition, (-1,) + (1,) * (ops.ndim(x) - 2) + (condition.shape[-1],))
            condition = condition + ops.zeros_like(x[..., :1])
        elif tuple(condition.shape[1:3]) != tuple(x.shape[1:3]):
            window = (condition.shape[1] // x.shape[1], condition.shape[2] // x.shape[2])
            condition = ops.average_pool(condition, window, strides=window)
        return ops.concatenate([x, condition], axis=-1)

    def compute_output_shape(self, x_shape: Shape, condition_shape: Shape) -> Shape:
        return (*x_shape[:-1], x_shape[-1] + condition_shape[-1])
