"""Fully connected networks, for vectors or for small images (Goodfellow et al., 2014)."""

import math
from collections.abc import Sequence

import keras

from kgan import layers
from kgan.errors import require_positive
from kgan.layers.spectral_norm import maybe_spectral_norm
from kgan.networks.ends import DiscriminatorEnds, generator_inputs, joined


def mlp_generator(
    shape: Sequence[int],
    condition_size: int = 0,
    *,
    latent_dim: int = 100,
    width: int = 256,
    depth: int = 2,
    activation: str = "relu",
    gain: float | None = None,
) -> keras.Model:
    """`depth` hidden layers. Images end in a sigmoid stretched over [-1, 1]; vectors are unbounded.

    With a `gain`, weights start orthogonal and that large. Otherwise they start Glorot uniform.
    """
    require_positive(width=width)
    inputs, latents, condition = generator_inputs(latent_dim, condition_size)
    x = joined(latents, condition)
    for _ in range(depth):
        x = keras.layers.Dense(width, activation, kernel_initializer=_initializer(gain))(x)
    is_image = len(shape) == 3
    x = keras.layers.Dense(math.prod(shape), "sigmoid" if is_image else None, kernel_initializer=_initializer(gain))(x)
    x = keras.layers.Rescaling(2.0, -1.0)(x) if is_image else x
    return keras.Model(inputs, keras.layers.Reshape(tuple(shape))(x), name="generator")


def mlp_discriminator(
    shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 256,
    depth: int = 2,
    activation: str = "leaky_relu",
    gain: float | None = None,
    spectral_norm: bool = False,
    conditioning: str = "concat",
    minibatch: str | keras.Layer | None = None,
) -> keras.Model:
    """`depth` hidden layers and a linear head. See `DiscriminatorEnds` for its options."""
    require_positive(width=width)
    ends = DiscriminatorEnds(shape, condition_size, conditioning, minibatch, spectral_norm)
    x = ends.start(flatten=True)
    for _ in range(depth):
        x = maybe_spectral_norm(
            keras.layers.Dense(width, activation, kernel_initializer=_initializer(gain)), spectral_norm
        )(x)
    return ends.finish(x, kernel_initializer=_initializer(gain))


def maxout_discriminator(
    shape: Sequence[int],
    condition_size: int = 0,
    *,
    width: int = 240,
    conditioning: str = "concat",
    minibatch: str | keras.Layer | None = None,
) -> keras.Model:
    """The 2014 paper's: two maxout layers of five pieces, with dropout of 0.2 on the input and 0.5 after each."""
    require_positive(width=width)
    ends = DiscriminatorEnds(shape, condition_size, conditioning, minibatch, spectral_norm=False)
    x = ends.start(flatten=True)
    if len(shape) == 3:  # the paper's pixels lie in [0, 1], where dropping one turns it black
        x = keras.layers.Rescaling(0.5, 0.5)(x)
    for rate in (0.2, 0.5):
        x = layers.Maxout(width)(keras.layers.Dropout(rate)(x))
    return ends.finish(keras.layers.Dropout(0.5)(x), kernel_initializer=keras.initializers.RandomUniform(-0.005, 0.005))


def _initializer(gain: float | None) -> keras.initializers.Initializer:
    return keras.initializers.GlorotUniform() if gain is None else keras.initializers.Orthogonal(gain)
