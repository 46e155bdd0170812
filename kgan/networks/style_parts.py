"""What the networks of the style lineage share."""

from typing import Any

import keras

from kgan.backend import Tensor
from kgan.errors import require_positive
from kgan.layers.mapping import MappingNetwork
from kgan.networks.ends import generator_inputs

HALF_PRECISION_LEVELS = 4


def channels_at(level: int, width: int, channel_base: int) -> int:
    """Channels after so many doublings: `channel_base` over the nominal side, which starts at 4, up to `width`."""
    require_positive(width=width, channel_base=channel_base)
    return max(min(int(channel_base / (4 * 2**level)), width), 1)


def policy_at(levels_from_the_top: float) -> str | None:
    """The global policy at the four largest sizes, where half precision pays, and float32 below."""
    return None if levels_from_the_top < HALF_PRECISION_LEVELS else "float32"


def styles_input(num_styles: int, w_dim: int) -> Tensor:
    return keras.Input((num_styles, w_dim), name="styles")


def style_generator(
    synthesis: keras.Model, latent_dim: int = 512, condition_size: int = 0, **mapping: Any
) -> keras.Model:
    """A `MappingNetwork`, made with the options in `mapping`, before any Functional model from styles to images.

    The two are the layers named "mapping" and "synthesis", which is how `kgan.models.StyleGAN` finds them.
    """
    inputs, latents, condition = generator_inputs(latent_dim, condition_size)
    _, num_styles, w_dim = synthesis.inputs[0].shape
    network = MappingNetwork(num_styles, w_dim, name="mapping", **mapping)
    synthesis.name = "synthesis"
    styles = network(latents) if condition is None else network(latents, condition)
    return keras.Model(inputs, synthesis(styles), name="generator")
