"""The first GAN (Goodfellow et al., 2014): fully connected networks, maxout and dropout, trained by SGD.

Left out of the paper's code: output biases that start from the data's mean, and the slow change of momentum and rate
over hundreds of epochs. Its rate of 0.1 is 0.05 here, where the two sides' losses are summed, not averaged.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 100


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 1200,
    d_width: int = 240,
    learning_rate: float = 0.05,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    gan = kgan.models.GAN(
        kgan.networks.mlp_generator(image_shape, num_classes, width=width),
        kgan.networks.maxout_discriminator(image_shape, num_classes, width=d_width),
        num_classes=num_classes,
        prior="uniform",
        average=average,
    )
    settings = {
        "g_optimizer": keras.optimizers.SGD(learning_rate, momentum=0.5),
        "d_optimizer": keras.optimizers.SGD(d_learning_rate or learning_rate, momentum=0.5),
        "loss": "non_saturating",
    }
    gan.compile(**settings | training)
    return gan
