from collections.abc import Sequence

import keras

from kgan.networks.dcgan import dcgan_discriminator, dcgan_generator
from kgan.networks.mlp import mlp_discriminator, mlp_generator


def plain_networks(
    shape: Sequence[int], condition_size: int = 0, *, width: int = 64, conditioning: str = "projection"
) -> tuple[keras.Model, keras.Model]:
    """A generator and a discriminator to try a loss on: DCGAN's for images, and for vectors MLPs twice as wide."""
    generator, discriminator = (
        (dcgan_generator, dcgan_discriminator) if len(shape) == 3 else (mlp_generator, mlp_discriminator)
    )
    width = width if len(shape) == 3 else 2 * width
    return (
        generator(shape, condition_size, width=width),
        discriminator(shape, condition_size, width=width, conditioning=conditioning),
    )
