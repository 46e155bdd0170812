"""f-GAN (Nowozin et al., 2016): a bound on the f-divergence of your choice, on DCGAN's networks."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    divergence: str = "kl",
    width: int = 64,
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    networks = kgan.networks.plain_networks(image_shape, num_classes, width=width)
    gan = kgan.models.GAN(*networks, num_classes=num_classes, average=average)
    # The paper clips gradients too: several of the bounds grow exponentially with the logits.
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8, global_clipnorm=10.0),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.5, epsilon=1e-8, global_clipnorm=10.0),
        "loss": kgan.losses.FGAN(divergence),
    }
    gan.compile(**settings | training)
    return gan
