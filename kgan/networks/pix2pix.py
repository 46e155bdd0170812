"""The U-Net and the PatchGAN of pix2pix (Isola et al., 2017)."""

from collections.abc import Sequence

import keras

from kgan.errors import InputError, require_positive
from kgan.layers import PaddedConv, PaddedConvTranspose
from kgan.networks.translation_units import require_image_shape, source_input, unit

MOST_LEVELS = 8


def unet_generator(
    image_shape: Sequence[int],
    source_channels: int | None = None,
    *,
    width: int = 64,
    levels: int | None = None,
    norm: str | None = "batch",
    dropout: float = 0.5,
) -> keras.Model:
    """Halves an image `levels` times and doubles it again, with a skip across each level.

    `image_shape` is the output's in training. By default it goes down to about one pixel, in at most 8 levels.
    `dropout` follows each doubling that stays at the greatest width, except the innermost.
    """
    x = images = source_input(image_shape, source_channels)
    levels = _levels(*image_shape[:2]) if levels is None else levels
    require_positive(width=width, levels=levels)
    if not 0 <= dropout < 1:
        raise InputError(f"dropout must be in [0, 1), got {dropout}")
    widths = [width * min(2**level, 8) for level in range(levels)]
    skips = []
    for level, filters in enumerate(widths):
        innermost = level == levels - 1
        x = unit(
            x,
            PaddedConv,
            None if innermost or level == 0 else norm,
            "relu" if innermost else "leaky_relu",
            filters=filters,
            kernel_size=4,
            strides=2,
            use_bias=norm != "batch",
        )
        skips.append(x)
    for level in reversed(range(levels - 1)):
        x = unit(x, PaddedConvTranspose, norm, "relu", filters=widths[level])
        if dropout and 3 <= level < levels - 2:
            x = keras.layers.Dropout(dropout)(x)
        x = keras.layers.Concatenate()([keras.layers.ReLU()(skips[level]), x])
    return keras.Model(images, PaddedConvTranspose(image_shape[-1], activation="tanh")(x), name="generator")


def _levels(height: int, width: int) -> int:
    """Up to two fewer than would fit, where that spares padding the training images."""
    most = min(min(height, width).bit_length() - 1, MOST_LEVELS)
    divisible = min((side & -side).bit_length() - 1 for side in (height, width))
    return max(min(most, divisible), most - 2, 1)


def patch_discriminator(
    image_shape: Sequence[int],
    source_channels: int = 0,
    *,
    width: int = 64,
    depth: int | None = None,
    norm: str | None = "batch",
    spectral_norm: bool = False,
) -> keras.Model:
    """A logit for each patch of an image. With `source_channels`, it takes the image and its source, stacked.

    `depth` counts the halvings: 1, 2, 3 and 5 give patches of 16, 34, 70 and 286 pixels, and 0 judges single pixels.
    By default it is 3, or what fits an image under 24 pixels.
    """
    require_image_shape(image_shape)
    require_positive(width=width)
    deepest = max((min(image_shape[:2]) // 3).bit_length() - 1, 0)
    depth = min(3, deepest) if depth is None else depth
    if not 0 <= depth <= deepest:
        raise InputError(
            f"a patch discriminator of depth {depth} doesn't fit {image_shape[0]}x{image_shape[1]} images: "
            f"choose a depth from 0 to {deepest}, or a larger size"
        )
    x = images = keras.Input((*image_shape[:2], source_channels + image_shape[2]), name="images")
    size = 4 if depth else 1
    for level in range(max(depth, 1) + 1):
        options = {"filters": width * min(2**level, 8), "kernel_size": size, "strides": 2 if level < depth else 1}
        x = unit(x, PaddedConv, norm if level else None, "leaky_relu", spectral_norm, **options)
    biased = bool(depth) or norm != "batch"
    logits = unit(x, PaddedConv, None, None, spectral_norm, filters=1, kernel_size=size, use_bias=biased)
    return keras.Model(images, logits, name="discriminator")
