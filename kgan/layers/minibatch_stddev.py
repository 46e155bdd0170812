from typing import Any

from keras import ops

from kgan.backend import Tensor
from kgan.errors import require_positive
from kgan.layers.base import Layer, Shape, register


@register
class MinibatchStddev(Layer):
    """Appends one channel: the mean standard deviation within a group of examples (Karras et al., 2018).

    A group's members are strided through the batch. If `group_size` doesn't divide the batch, the largest smaller
    size that does is used.
    """

    def __init__(self, group_size: int = 4, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        require_positive(group_size=group_size)
        self.group_size = group_size

    def call(self, x: Tensor) -> Tensor:
        batch, *positions, _ = ops.shape(x)
        if isinstance(batch, int):
            group = max(size for size in range(1, self.group_size + 1) if batch % size == 0)
        else:
            sizes = ops.arange(1, self.group_size + 1)
            group = ops.max(ops.where(ops.equal(batch % sizes, 0), sizes, 1))
        groups = ops.reshape(ops.cast(x, "float32"), (group, batch // group, -1))
        deviation = ops.mean(ops.sqrt(ops.var(groups, axis=0) + 1e-8), axis=1)
        channel = ops.reshape(ops.tile(deviation, [group]), (-1,) + (1,) * (ops.ndim(x) - 1))
        return ops.concatenate([x, ops.broadcast_to(ops.cast(channel, x.dtype), (batch, *positions, 1))], axis=-1)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (*input_shape[:-1], input_shape[-1] + 1)
