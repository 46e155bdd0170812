import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.base import Layer, Shape, register
from kgan.ops import activate, fir, lowpass

TAPS = 6  # for each unit of a resampling factor


class Band(NamedTuple):
    """How a feature map samples its signal, all for each unit of length. The filters' transition is 2 half-widths."""

    rate: float
    cutoff: float
    half_width: float


@register
class FilteredLeakyReLU(Layer):
    """A leaky ReLU, times sqrt(2), on the continuous signal that the pixels stand for (Karras et al., 2021).

    It upsamples to twice the larger rate, activates, and filters down to the output's band.

    Args:
        source: The input's (rate, cutoff, half-width).
        target: The output's.
        size: The output's height and width. It has the same centre as the input.
        radial: Whether the last filter is the same in every direction, as equivariance to rotation needs.
        clamp: Bounds the activation.
    """

    def __init__(
        self,
        source: Sequence[float],
        target: Sequence[float],
        size: Sequence[int],
        radial: bool = False,
        clamp: float | None = 256.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source, self.target, self.size = tuple(source), tuple(target), tuple(size)
        self.radial = radial
        self.clamp = clamp
        before, after = Band(*source), Band(*target)
        rate = 2 * max(before.rate, after.rate)
        if rate % before.rate or rate % after.rate:
            raise InputError(f"each rate must divide twice the other, got {before.rate} and {after.rate}")
        self.up, self.down = int(rate // before.rate), int(rate // after.rate)
        self.up_taps = lowpass(TAPS * self.up, before.cutoff, before.half_width, rate)
        self.down_taps = lowpass(TAPS * self.down, after.cutoff, after.half_width, rate, radial)

    def call(self, x: Tensor) -> Tensor:
        needed = (np.array(self.size) - 1) * self.down + len(self.down_taps)
        missing = needed + len(self.up_taps) - 1 - np.array(x.shape[1:3]) * self.up
        first = (missing + self.up) // 2  # the inserted zeros all follow their pixel, which moves the centre
        x = fir(x, self.up_taps * self.up, up=self.up, padding=np.stack([first, missing - first], axis=1))
        return fir(activate(x, gain=math.sqrt(2), clamp=self.clamp), self.down_taps, down=self.down)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return (input_shape[0], *self.size, input_shape[-1])
