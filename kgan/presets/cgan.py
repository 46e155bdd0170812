"""Conditional GAN (Mirza and Osindero, 2014): the class is joined to both inputs, on DCGAN's networks.

`conditioning` may instead be "projection" or "auxiliary".
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64
CONDITIONAL = True


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 64,
    conditioning: str = "concat",
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    if not num_classes:
        raise kgan.InputError("cgan is conditional: pass num_classes, and train it on labelled data")
    networks = kgan.networks.plain_networks(image_shape, num_classes, width=width, conditioning=conditioning)
    gan = kgan.models.GAN(*networks, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.5, epsilon=1e-8),
        "loss": "non_saturating",
    }
    gan.compile(**settings | training)
    return gan
