"""WGAN (Arjovsky et al., 2017): a critic with clipped weights, on DCGAN's networks."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 64,
    clip: float = 0.01,
    early_kimg: float = 160.0,
    learning_rate: float = 5e-5,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`.

    For the first `early_kimg`, which is 25 generator updates, the critic gets 100 steps for each instead of 5.
    """
    networks = kgan.networks.plain_networks(image_shape, num_classes, width=width)
    gan = kgan.models.WGAN(*networks, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": keras.optimizers.RMSprop(learning_rate, rho=0.99, epsilon=1e-16),
        "d_optimizer": keras.optimizers.RMSprop(d_learning_rate or learning_rate, rho=0.99, epsilon=1e-16),
        "penalties": [kgan.losses.WeightClipping(clip)],
        "d_steps": kgan.schedules.CriticSteps(5, early_steps=100, early_images=early_kimg * 1000),
    }
    gan.compile(**settings | training)
    return gan
