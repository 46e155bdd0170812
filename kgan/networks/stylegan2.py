"""StyleGAN2's networks (Karras et al., 2020). The defaults are its configuration F.

A layer is named for the nominal side of its block, so networks of different sizes share the names of what they share.
"""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan.layers.equalized import EqualizedConv2D, EqualizedDense
from kgan.layers.learned_constant import LearnedConstant
from kgan.layers.mapping import mapping_layers
from kgan.layers.minibatch_stddev import MinibatchStddev
from kgan.layers.modulated import ModulatedConv2D
from kgan.layers.pixel_norm import PixelNorm
from kgan.layers.resampling import FIRUpsample
from kgan.networks.sizes import doublings
from kgan.networks.style_parts import channels_at, policy_at, style_generator, styles_input

ROOT_2 = math.sqrt(2)


def stylegan2_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 512,
    w_dim: int = 512,
    mapping_depth: int = 8,
    width: int = 512,
    channel_base: int = 32768,
    clamp: float | None = 256.0,
) -> keras.Model:
    """Demodulated convolutions with noise, and an image that is summed over the sizes."""
    count, *first = doublings(image_shape)
    styles = styles_input(2 * count + 2, w_dim)
    x = LearnedConstant((*first, channels_at(0, width, channel_base)), dtype="float32", name="b4_const")(styles)
    images = None
    for level in range(count + 1):
        name, filters = f"b{4 * 2**level}", channels_at(level, width, channel_base)
        common: dict[str, Any] = {"clamp": clamp, "dtype": policy_at(count - level)}
        active: dict[str, Any] = common | {"noise": True, "activation": "leaky_relu", "output_gain": ROOT_2}
        if level:
            x = ModulatedConv2D(filters, upsample=True, name=f"{name}_conv0", **active)(x, styles[:, 2 * level - 1])
        x = ModulatedConv2D(filters, name=f"{name}_conv1", **active)(x, styles[:, 2 * level])
        # This style is also the next block's first.
        detail = ModulatedConv2D(image_shape[-1], 1, False, name=f"{name}_torgb", **common)(x, styles[:, 2 * level + 1])
        images = keras.layers.Add(dtype="float32")([FIRUpsample(dtype="float32")(images), detail]) if level else detail
    return style_generator(keras.Model(styles, images), latent_dim, condition_size, depth=mapping_depth)


def stylegan2_discriminator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 512,
    channel_base: int = 32768,
    group_size: int = 4,
    residual: bool = True,
    mapping_depth: int = 8,
    clamp: float | None = 256.0,
) -> keras.Model:
    """Residual blocks and minibatch standard deviation. A condition has a mapping of its own, and then projects."""
    count, _, _ = doublings(image_shape)

    def conv(level: int, name: str, filters: int, size: int = 3, share: float = 1.0, **options: Any) -> keras.Layer:
        options |= {"dtype": policy_at(count - level) if level else "float32", "name": f"b{4 * 2**level}_{name}"}
        if name == "skip":
            return EqualizedConv2D(filters, size, use_bias=False, gain=share, **options)
        bound = clamp and clamp * share
        return EqualizedConv2D(filters, size, "leaky_relu", output_gain=ROOT_2 * share, clamp=bound, **options)

    images = keras.Input(tuple(image_shape), name="examples")
    x = conv(count, "fromrgb", channels_at(count, width, channel_base), 1)(images)
    for level in range(count, 0, -1):
        filters, share = channels_at(level - 1, width, channel_base), math.sqrt(0.5) if residual else 1.0
        y = conv(level, "conv1", filters, share=share, resample="down")(conv(level, "conv0", x.shape[-1])(x))
        x = y + conv(level, "skip", filters, 1, share, resample="down")(x) if residual else y
    filters = x.shape[-1]
    x = conv(0, "conv", filters)(MinibatchStddev(group_size, dtype="float32")(x))
    x = keras.layers.Flatten(dtype="float32")(x)
    x = EqualizedDense(filters, "leaky_relu", output_gain=ROOT_2, dtype="float32", name="b4_fc")(x)
    x = EqualizedDense(filters if condition_size else 1, dtype="float32", name="b4_out")(x)
    if not condition_size:
        return keras.Model(images, x, name="discriminator")
    condition = keras.Input((condition_size,), name="condition")
    direction = PixelNorm(dtype="float32")(EqualizedDense(filters, dtype="float32", name="mapping_embed")(condition))
    for layer in mapping_layers(filters, mapping_depth, prefix="mapping_"):
        direction = layer(direction)
    logits = ops.sum(x * direction, axis=1, keepdims=True) / math.sqrt(filters)
    return keras.Model([images, condition], logits, name="discriminator")
