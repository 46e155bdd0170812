from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class FadeIn(Layer):
    """Blends `(old, new)` by the saved, untrained weight `fade`: all old at 0, all new at 1 (Karras et al., 2018)."""

    def build(self, old_shape: Shape, new_shape: Shape) -> None:
        self.fade = self.add_weight((), "ones", trainable=False, name="fade")

    def call(self, old: Tensor, new: Tensor) -> Tensor:
        return old + ops.cast(self.fade, old.dtype) * (new - old)

    def compute_output_shape(self, old_shape: Shape, new_shape: Shape) -> Shape:
        return new_shape
