"""CycleGAN's generator (Zhu et al., 2017), after Johnson et al. (2016)."""

from collections.abc import Sequence

import keras

from kgan.errors import require_positive
from kgan.layers import PaddedConv, PaddedConvTranspose
from kgan.networks.translation_units import source_input, unit


def resnet_translator(
    image_shape: Sequence[int],
    source_channels: int | None = None,
    *,
    width: int = 64,
    blocks: int | None = None,
    norm: str | None = "instance",
) -> keras.Model:
    """Two halvings, residual blocks and two doublings. By default 9 blocks from 256 pixels, and 6 below."""
    images = source_input(image_shape, source_channels)
    blocks = (9 if min(image_shape[:2]) >= 256 else 6) if blocks is None else blocks
    require_positive(width=width, blocks=blocks)
    x = unit(images, PaddedConv, norm, "relu", filters=width, kernel_size=7, reflect=True)
    for filters in (2 * width, 4 * width):
        x = unit(x, PaddedConv, norm, "relu", filters=filters, strides=2)
    for _ in range(blocks):
        change = unit(x, PaddedConv, norm, "relu", filters=4 * width, reflect=True)
        x = keras.layers.Add()([x, unit(change, PaddedConv, norm, None, filters=4 * width, reflect=True)])
    for filters in (2 * width, width):
        x = unit(x, PaddedConvTranspose, norm, "relu", filters=filters, kernel_size=3)
    return keras.Model(images, PaddedConv(image_shape[-1], 7, reflect=True, activation="tanh")(x), name="generator")
