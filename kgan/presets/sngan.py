"""SNGAN (Miyato et al., 2018): residual networks, spectral norm, the hinge loss, and projection for classes."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64
KIMG = 16_000  # 50,000 generator updates


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 256,
    d_width: int = 128,
    attention: bool = False,
    conditioning: str = "projection",
    horizon_kimg: float = float(KIMG),
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    gan = kgan.models.GAN(
        kgan.networks.resnet_generator(image_shape, num_classes, width=width, attention=attention),
        kgan.networks.resnet_discriminator(
            image_shape, num_classes, width=d_width, attention=attention, conditioning=conditioning
        ),
        num_classes=num_classes,
        average=average,
    )
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.9, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.0, 0.9, epsilon=1e-8),
        "loss": "hinge",
        "d_steps": 5,
        "g_batch_factor": 2,
        "decay": kgan.schedules.LinearDecay(horizon_kimg * 1000),
    }
    gan.compile(**settings | training)
    return gan
