"""WGAN-GP (Gulrajani et al., 2017): a gradient penalty, on the paper's residual networks.

`resnet=False` takes DCGAN's networks instead, with no norm in the critic. Vectors get MLPs.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64
KIMG = 32_000  # 100,000 generator updates


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 128,
    resnet: bool = True,
    horizon_kimg: float = float(KIMG),
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    if len(image_shape) != 3:
        generator, critic = kgan.networks.plain_networks(image_shape, num_classes, width=width)
    elif resnet:
        generator = kgan.networks.resnet_generator(image_shape, num_classes, width=width)
        critic = kgan.networks.resnet_discriminator(
            image_shape, num_classes, width=width, spectral_norm=False, pooling="mean", conditioning="auxiliary"
        )
    else:
        generator = kgan.networks.dcgan_generator(image_shape, num_classes, width=width)
        critic = kgan.networks.dcgan_discriminator(image_shape, num_classes, width=width, norm=None)
    gan = kgan.models.WGAN(generator, critic, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.9, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.0, 0.9, epsilon=1e-8),
        "penalties": [kgan.losses.GradientPenalty(10.0)],
        "d_steps": 5,
        "g_batch_factor": 2,
        "decay": kgan.schedules.LinearDecay(horizon_kimg * 1000),
    }
    gan.compile(**settings | training)
    return gan
