"""Unrolled GAN (Metz et al., 2017): the generator looks ahead through the discriminator's next updates.

Vectors get the MLPs of the authors' notebook, which trains at batch 512. Images get DCGAN's networks.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    unroll_steps: int = 5,
    width: int = 64,
    learning_rate: float = 1e-3,
    d_learning_rate: float = 1e-4,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    if len(image_shape) == 3:
        networks = kgan.networks.plain_networks(image_shape, num_classes, width=width)
    else:
        shared: dict[str, Any] = {"width": 2 * width, "activation": "tanh", "gain": 1.4}
        networks = (
            kgan.networks.mlp_generator(image_shape, num_classes, latent_dim=256, **shared),
            kgan.networks.mlp_discriminator(image_shape, num_classes, **shared),
        )
    gan = kgan.models.UnrolledGAN(*networks, unroll_steps=unroll_steps, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate, 0.5, epsilon=1e-8),
        "loss": "minimax",
    }
    gan.compile(**settings | training)
    return gan
