"""Layers that resample through a separable filter, given by its `taps` at any scale (Zhang, 2019)."""

from collections.abc import Sequence
from typing import Any

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register, resized
from kgan.ops import BINOMIAL, blur, downsample, upsample


class _Resampling(Layer):
    factor: float

    def __init__(self, taps: Sequence[float] = BINOMIAL, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.taps = tuple(taps)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return resized(input_shape, self.factor, input_shape[-1])


@register
class FIRUpsample(_Resampling):
    """Doubles height and width. The default filter is bilinear."""

    factor = 2

    def call(self, x: Tensor) -> Tensor:
        return upsample(x, self.taps)


@register
class FIRDownsample(_Resampling):
    """Halves height and width. The default filter is bilinear."""

    factor = 0.5

    def call(self, x: Tensor) -> Tensor:
        return downsample(x, self.taps)


@register
class Blur(_Resampling):
    """Filters and keeps the size. An odd number of taps also keeps the position."""

    factor = 1

    def __init__(self, taps: Sequence[float] = (1, 2, 1), **kwargs: Any) -> None:
        super().__init__(taps, **kwargs)

    def call(self, x: Tensor) -> Tensor:
        return blur(x, self.taps)
