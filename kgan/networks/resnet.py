"""The residual networks of WGAN-GP and SNGAN, with SAGAN's self-attention as an option."""

from collections.abc import Sequence

import keras

from kgan import layers
from kgan.errors import require_positive
from kgan.layers.norms import build_norm
from kgan.networks.ends import DiscriminatorEnds, generator_inputs
from kgan.networks.sizes import doublings


def resnet_generator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 128,
    width: int = 256,
    norm: str = "batch",
    attention: bool = False,
) -> keras.Model:
    """A residual block for each doubling, all `width` wide. A condition acts through the blocks' batch norms.

    `attention` goes before the last block.
    """
    require_positive(width=width)
    count, height, map_width = doublings(image_shape)
    inputs, latents, condition = generator_inputs(latent_dim, condition_size)
    x = keras.layers.Reshape((height, map_width, width))(keras.layers.Dense(height * map_width * width)(latents))
    for level in range(count):
        x = layers.SelfAttention()(x) if attention and level == count - 1 else x
        block = layers.ResidualUpBlock(width, norm)
        x = block(x) if condition is None else block(x, condition)
    if last_norm := build_norm(norm, x.shape, None, None):
        x = last_norm(x)
    images = keras.layers.Conv2D(image_shape[-1], 3, padding="same", activation="tanh")(keras.layers.ReLU()(x))
    return keras.Model(inputs, images, name="generator")


def resnet_discriminator(
    image_shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 128,
    spectral_norm: bool = True,
    pooling: str = "sum",
    attention: bool = False,
    conditioning: str = "projection",
    minibatch: str | keras.Layer | None = None,
) -> keras.Model:
    """Blocks that halve the image to about 8 pixels, two that keep its size, and a "sum" or "mean" over positions.

    `attention` goes after the first block. See `DiscriminatorEnds` for the head's options.
    """
    require_positive(width=width)
    count, height, map_width = doublings(image_shape)
    halvings = count - 1 if min(height, map_width) < 6 and count > 1 else count
    ends = DiscriminatorEnds(image_shape, condition_size, conditioning, minibatch, spectral_norm)
    x = ends.start()
    for level in range(halvings + 2):
        x = layers.ResidualDownBlock(width, level < halvings, first=level == 0, spectral_norm=spectral_norm)(x)
        x = layers.SelfAttention(spectral_norm)(x) if attention and level == 0 else x
    positions = {"sum": x.shape[1] * x.shape[2], "mean": 1}[pooling]
    x = keras.layers.GlobalAveragePooling2D()(keras.layers.ReLU()(x))
    return ends.finish(keras.layers.Rescaling(float(positions))(x), use_bias=False)
