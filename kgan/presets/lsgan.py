"""LSGAN (Mao et al., 2017): the least-squares loss, on DCGAN's networks."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 64,
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    networks = kgan.networks.plain_networks(image_shape, num_classes, width=width)
    gan = kgan.models.GAN(*networks, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.5, epsilon=1e-8),
        "loss": "least_squares",
    }
    gan.compile(**settings | training)
    return gan
