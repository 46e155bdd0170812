"""StyleGAN3's alias-free generator (Karras et al., 2021). Its discriminator is StyleGAN2's."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from kgan.errors import InputError, require_positive
from kgan.layers.filtered_activation import Band, FilteredLeakyReLU
from kgan.layers.fourier_input import FourierInput
from kgan.layers.modulated import ModulatedConv2D
from kgan.networks.sizes import doublings
from kgan.networks.style_parts import policy_at, style_generator, styles_input

MARGIN = 10  # pixels beyond each edge of the image, so that the border gives no position away
CRITICAL = 2  # last layers, which are sampled at just twice their cutoff
OUTPUT_SCALE = 0.25


def bands(side: int, depth: int) -> list[Band]:
    """Each layer's band. Cutoff and stopband rise geometrically, to reach the image's own at the critical layers."""
    if depth <= CRITICAL:
        raise InputError(f"depth must be above {CRITICAL}, got {depth}")
    progress = np.minimum(np.arange(depth) / (depth - CRITICAL), 1)
    cutoffs = 2 * (side / 4) ** progress
    stopbands = 2**2.1 * (side / 2 * 2**0.3 / 2**2.1) ** progress
    rates = 2 ** np.ceil(np.log2(np.minimum(2 * stopbands, side)))
    half_widths = np.maximum(stopbands, rates / 2) - cutoffs
    return [Band(*map(float, band)) for band in zip(rates, cutoffs, half_widths, strict=True)]


def channels_of(band: Band, width: int, channel_base: int) -> int:
    return max(round(min(channel_base / 2 / band.cutoff, width)), 1)


def stylegan3_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    radial: bool = False,
    latent_dim: int = 512,
    w_dim: int = 512,
    mapping_depth: int = 2,
    depth: int = 14,
    width: int = 512,
    channel_base: int = 32768,
    clamp: float | None = 256.0,
) -> keras.Model:
    """Fourier features, then `depth` modulated convolutions with filtered activations, at any image size.

    It is equivariant to shifts. With `radial` it has 1x1 kernels and round filters, and is so to rotation as well.
    """
    require_positive(width=width, channel_base=channel_base)
    count, *first = doublings(image_shape)
    side = 4 * 2**count  # pixels in a unit of length, which is the whole of a square image whose side is a power of 2
    plan = bands(side, depth)

    def size_at(band: Band) -> list[int]:
        return [int(band.rate * units / 4) + 2 * MARGIN for units in first]

    styles = styles_input(depth + 2, w_dim)
    source = plan[0]
    waves = FourierInput(
        channels_of(source, width, channel_base), size_at(source), source.rate, source.cutoff, name="input"
    )
    x = waves(styles[:, 0])
    for index, target in enumerate(plan):
        dtype = policy_at(math.log2(side / target.rate))
        common: dict[str, Any] = {"magnitude_half_life": 20_000, "dtype": dtype}
        filters, kernel_size = channels_of(target, width, channel_base), 1 if radial else 3
        x = ModulatedConv2D(filters, kernel_size, padding="full", name=f"layer{index}", **common)(
            x, styles[:, index + 1]
        )
        size = image_shape[:2] if index == depth - 1 else size_at(target)
        is_round = radial and index < depth - CRITICAL
        x = FilteredLeakyReLU(source, target, size, is_round, clamp, dtype=dtype, name=f"layer{index}_activation")(x)
        source = target
    common |= {"output_gain": OUTPUT_SCALE, "clamp": clamp and clamp * OUTPUT_SCALE, "name": f"layer{depth}"}
    images = ModulatedConv2D(image_shape[-1], 1, demodulate=False, **common)(x, styles[:, depth + 1])
    return style_generator(
        keras.Model(styles, images), latent_dim, condition_size, depth=mapping_depth, mean_decay=0.998
    )
