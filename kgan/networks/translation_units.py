"""The convolution, norm and activation that pix2pix's and CycleGAN's networks are made of."""

from collections.abc import Sequence
from typing import Any

import keras

from kgan import layers
from kgan.errors import InputError
from kgan.layers.spectral_norm import maybe_spectral_norm

NORMS = ("batch", "instance", None)


def unit(
    x: keras.KerasTensor,
    convolution: type[keras.Layer],
    norm: str | None,
    activation: str | None,
    spectral_norm: bool = False,
    **options: Any,
) -> keras.KerasTensor:
    """The convolution has a bias except under batch norm, which has an offset of its own."""
    if norm not in NORMS:
        raise InputError(f"norm must be one of {NORMS}, got {norm!r}")
    options = {"use_bias": norm != "batch", "activation": None if norm else activation} | options
    x = maybe_spectral_norm(convolution(**options), spectral_norm)(x)
    if norm is None:
        return x
    return layers.InstanceNorm(affine=norm == "batch", batch_statistics=norm == "batch", activation=activation)(x)


def source_input(image_shape: Sequence[int], source_channels: int | None) -> keras.KerasTensor:
    """An input of any height and width."""
    require_image_shape(image_shape)
    return keras.Input((None, None, source_channels or image_shape[-1]), name="images")


def require_image_shape(image_shape: Sequence[int]) -> None:
    if len(image_shape) != 3 or min(image_shape) < 1:
        raise InputError(f"this network is for images (height, width, channels), got shape {tuple(image_shape)}")
