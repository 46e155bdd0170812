"""What follows a convolution, in one pass over the maps."""

from keras import ops

from kgan import backend
from kgan.backend import Tensor

SLOPE = 0.2


def activate(
    x: Tensor,
    *offsets: Tensor,
    scale: Tensor | None = None,
    leaky: bool = True,
    gain: float = 1.0,
    clamp: float | None = None,
) -> Tensor:
    """`gain` times the leaky ReLU of `x * scale + sum(offsets)`, held within `clamp`. The others broadcast to `x`."""
    others = [ops.cast(y, x.dtype) for y in (offsets if scale is None else (scale, *offsets))]
    return backend.elementwise(_activate, x, *others, scaled=scale is not None, leaky=leaky, gain=gain, clamp=clamp)


def _activate(x: Tensor, *others: Tensor, scaled: bool, leaky: bool, gain: float, clamp: float | None) -> Tensor:
    x = sum(others[scaled:], x * others[0] if scaled else x)
    x = ops.leaky_relu(x, SLOPE) if leaky else x
    x = x if gain == 1 else x * gain
    return x if clamp is None else ops.clip(x, -clamp, clamp)
