"""R3GAN's networks (Huang et al., 2024): residual blocks and bilinear resampling, with no normalisation."""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.bottleneck import InvertedBottleneck
from kgan.layers.learned_constant import LearnedConstant
from kgan.layers.resampling import FIRDownsample, FIRUpsample
from kgan.networks.ends import generator_inputs
from kgan.networks.sizes import doublings

BLOCKS = 2  # at each size


def _widths(width: int, count: int) -> list[int]:
    """From the smallest size: `width` four times, then halving down to an eighth of it."""
    widths = [width // 2 ** min(max(level - 3, 0), 3) for level in range(count + 1)]
    if any(stage < 1 or (stage > 8 and stage % 8) for stage in widths):
        raise InputError(f"width {width} gives stages of {widths} channels: each must be up to 8 or a multiple of 8")
    return widths


def _linear(name: str, variance: float = 1.0) -> dict[str, Any]:
    initializer = keras.initializers.VarianceScaling(variance, distribution="untruncated_normal")
    return {"use_bias": False, "kernel_initializer": initializer, "name": name}


def _stage(x: Tensor, level: int, count: int) -> Tensor:
    for index in range(BLOCKS):
        x = InvertedBottleneck(max(x.shape[-1] // 8, 1), BLOCKS * (count + 1), name=f"b{4 * 2**level}_block{index}")(x)
    return x


def _with_width(x: Tensor, width: int, level: int) -> Tensor:
    return x if x.shape[-1] == width else keras.layers.Conv2D(width, 1, **_linear(f"b{4 * 2**level}_width"))(x)


def r3gan_generator(
    image_shape: Sequence[int], condition_size: int = 0, *, latent_dim: int = 64, width: int = 768
) -> keras.Model:
    """A learned first map whose channels the latent scales, then two blocks at each size."""
    count, *first = doublings(image_shape)
    inputs, code, condition = generator_inputs(latent_dim, condition_size)
    if condition is not None:
        code = keras.layers.Concatenate()([code, keras.layers.Dense(latent_dim, **_linear("embed"))(condition)])
    scales = keras.layers.Reshape((1, 1, width))(keras.layers.Dense(width, **_linear("scales"))(code))
    x = LearnedConstant((*first, width), name="basis")(code) * scales
    for level, filters in enumerate(_widths(width, count)):
        x = _stage(FIRUpsample()(_with_width(x, filters, level)) if level else x, level, count)
    return keras.Model(inputs, keras.layers.Conv2D(image_shape[-1], 1, **_linear("to_image"))(x), name="generator")


def r3gan_discriminator(image_shape: Sequence[int], condition_size: int = 0, *, width: int = 768) -> keras.Model:
    """The generator's mirror image. It ends with a weighted sum over each channel's map, and projects a condition."""
    count, *first = doublings(image_shape)
    widths = _widths(width, count)
    images = keras.Input(tuple(image_shape), name="examples")
    x = keras.layers.Conv2D(widths[-1], 1, **_linear("from_image"))(images)
    for level in range(count, 0, -1):
        x = _with_width(FIRDownsample()(_stage(x, level, count)), widths[level - 1], level)
    basis = LearnedConstant((*first, width), stddev=1 / math.sqrt(math.prod(first)), name="basis")(x)
    x = ops.sum(_stage(x, 0, count) * basis, axis=(1, 2))
    x = keras.layers.Dense(width if condition_size else 1, **_linear("out"))(x)
    if not condition_size:
        return keras.Model(images, x, name="discriminator")
    condition = keras.Input((condition_size,), name="condition")
    direction = keras.layers.Dense(width, **_linear("embed", 1 / width))(condition)
    return keras.Model([images, condition], ops.sum(x * direction, axis=1, keepdims=True), name="discriminator")
