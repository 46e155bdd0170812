"""DCGAN's networks (Radford et al., 2016). The defaults are the common form with 4x4 kernels."""

from collections.abc import Sequence
from typing import Any

import keras

from kgan import layers
from kgan.errors import require_positive
from kgan.layers.norms import build_norm
from kgan.layers.spectral_norm import maybe_spectral_norm
from kgan.networks.ends import DiscriminatorEnds, generator_inputs, joined
from kgan.networks.sizes import doublings


def _widths(width: int, count: int) -> list[int]:
    """From the image's side inwards: `width`, doubling up to eight times itself."""
    require_positive(width=width)
    return [min(width * 2**level, 8 * width) for level in range(count)]


def _dense_options() -> dict[str, Any]:
    return {"use_bias": False, "kernel_initializer": keras.initializers.RandomNormal(0.0, 0.02)}


def dcgan_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 100,
    width: int = 64,
    kernel_size: int = 4,
    norm: str | None = "batch",
    flat_norm: bool = False,
    resize: bool = False,
) -> keras.Model:
    """A dense layer and transposed convolutions, ending in tanh.

    `flat_norm` normalises each of the first map's values on its own, as the paper's code does. A condition is joined
    to the latents and, under batch norm, sets each block's scales and offsets. `resize` is `UpBlock`'s.
    """
    count, height, map_width = doublings(image_shape)
    *widths, first = _widths(width, count)
    inputs, latents, condition = generator_inputs(latent_dim, condition_size)
    x = keras.layers.Dense(height * map_width * first, **_dense_options())(joined(latents, condition))
    reshape = keras.layers.Reshape((height, map_width, first))
    x = x if flat_norm else reshape(x)
    if first_norm := build_norm(norm, x.shape, None, None):
        x = first_norm(x)
    x = keras.layers.ReLU()(reshape(x) if flat_norm else x)
    for filters in reversed(widths):
        block = layers.UpBlock(filters, kernel_size, norm, resize=resize)
        x = block(x, condition) if condition is not None and norm in ("batch", "synchronized") else block(x)
    images = layers.UpBlock(image_shape[-1], kernel_size, norm=None, activation="tanh", resize=resize)(x)
    return keras.Model(inputs, images, name="generator")


def dcgan_discriminator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 64,
    kernel_size: int = 4,
    norm: str | None = "batch",
    spectral_norm: bool = False,
    conditioning: str = "projection",
    minibatch: str | keras.Layer | None = None,
    hidden: int = 0,
    tone: bool = False,
) -> keras.Model:
    """Strided convolutions, the first with no norm, and a linear head. See `DiscriminatorEnds` for its options.

    `hidden` puts a dense layer of that width before the head, so that it can relate distant parts of the image.
    `tone` also shows it the first block's mean over the image. Batch norm takes real and generated batches apart, and
    so hides from the later blocks how much colour and contrast each has.
    """
    count, _, _ = doublings(image_shape)
    ends = DiscriminatorEnds(image_shape, condition_size, conditioning, minibatch, spectral_norm)
    widths = _widths(width, count)
    x = first = layers.DownBlock(widths[0], kernel_size, None, spectral_norm=spectral_norm)(ends.start())
    for filters in widths[1:]:
        x = layers.DownBlock(filters, kernel_size, norm, spectral_norm=spectral_norm)(x)
    x = keras.layers.Flatten()(x)
    if tone:
        x = keras.layers.Concatenate()([x, keras.layers.GlobalAveragePooling2D()(first)])
    if hidden:
        x = maybe_spectral_norm(keras.layers.Dense(hidden, "leaky_relu", **_dense_options()), spectral_norm)(x)
    return ends.finish(x, **_dense_options())
