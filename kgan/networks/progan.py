"""Progressive GAN's networks (Karras et al., 2018). StyleGAN's first version uses the same discriminator."""

import math
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.layers.biased_activation import BiasedLeakyReLU
from kgan.layers.equalized import EqualizedConv2D, EqualizedDense
from kgan.layers.growing import GrowingDown, GrowingUp
from kgan.layers.minibatch_stddev import MinibatchStddev
from kgan.layers.pixel_norm import PixelNorm
from kgan.layers.resampling import Blur
from kgan.networks.ends import generator_inputs, joined
from kgan.networks.sizes import doublings
from kgan.networks.style_parts import channels_at
from kgan.ops import BOX

HE = math.sqrt(2)


def chain(name: str, shape: Sequence[int], *layers: keras.Layer) -> keras.Model:
    x = inputs = keras.Input(tuple(shape))
    for layer in layers:
        x = layer(x)
    return keras.Model(inputs, x, name=name)


def image_heads(blocks: Sequence[keras.Model], channels: int) -> list[keras.Model]:
    return [chain(f"{block.name}_to_image", block.output.shape[1:], EqualizedConv2D(channels, 1)) for block in blocks]


def _conv(filters: int, kernel_size: int = 3, **options: Any) -> EqualizedConv2D:
    return EqualizedConv2D(filters, kernel_size, "leaky_relu", gain=HE, taps=BOX, **options)


def progan_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 512,
    width: int = 512,
    channel_base: int = 16384,
) -> keras.Model:
    """Two convolutions at each size, with pixel norm. There are `channel_base` / side channels, at most `width`."""
    count, *first = doublings(image_shape)
    inputs, latents, condition = generator_inputs(latent_dim, condition_size)
    blocks: list[keras.Model] = []
    for level in range(count + 1):
        filters = channels_at(level, width, channel_base)
        if level:
            shape, start = blocks[-1].output.shape[1:], [_conv(filters, resample="up")]
        else:
            dense = EqualizedDense(math.prod(first) * filters, use_bias=False, gain=HE / 4)
            shape = (latent_dim + condition_size,)
            start = [PixelNorm(), dense, keras.layers.Reshape((*first, filters)), BiasedLeakyReLU()]
        blocks.append(chain(f"b{4 * 2**level}", shape, *start, PixelNorm(), _conv(filters), PixelNorm()))
    stack = GrowingUp(blocks, image_heads(blocks, image_shape[-1]), name="stack")
    return keras.Model(inputs, stack(joined(latents, condition)), name="generator")


def progan_discriminator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 512,
    channel_base: int = 16384,
    group_size: int = 4,
    blur: bool = False,
    conditioning: str = "auxiliary",
) -> keras.Model:
    """The generator's mirror image, with minibatch standard deviation. It takes images of any stage's size.

    `blur` filters before each downsampling, and `conditioning="projection"` gives each class a logit of its own,
    both as StyleGAN does. Otherwise classes get an auxiliary classifier.
    """
    if conditioning not in ("auxiliary", "projection"):
        raise InputError(f"conditioning must be auxiliary or projection, got {conditioning!r}")
    count, *first = doublings(image_shape)
    blocks, heads = [], []
    for level in range(count + 1):
        name, size = f"b{4 * 2**level}", [side * 2**level for side in first]
        filters, below = (channels_at(at, width, channel_base) for at in (level, level - 1))
        if level:
            layers = [_conv(filters), *([Blur()] if blur else []), _conv(below, resample="down")]
        else:
            hidden = EqualizedDense(below, "leaky_relu", gain=HE)
            layers = [MinibatchStddev(group_size), _conv(filters), keras.layers.Flatten(), hidden]
        blocks.append(chain(name, (*size, filters), *layers))
        heads.append(chain(f"{name}_from_image", (*size, image_shape[-1]), _conv(filters, 1)))
    images = keras.Input((None, None, image_shape[-1]), name="examples")
    features = GrowingDown(blocks, heads, name="stack")(images)

    def dense(units: int, name: str) -> Tensor:
        return EqualizedDense(units, dtype="float32", name=name)(features)

    if not condition_size:
        return keras.Model(images, dense(1, "out"), name="discriminator")
    if conditioning == "auxiliary":
        outputs = {"logits": dense(1, "out"), "classes": dense(condition_size, "classes")}
        return keras.Model(images, outputs, name="discriminator")
    condition = keras.Input((condition_size,), name="condition")
    logits = ops.sum(dense(condition_size, "out") * condition, axis=1, keepdims=True)
    return keras.Model([images, condition], logits, name="discriminator")
