"""R3GAN (Huang et al., 2024): the relativistic loss with R1 and R2, on plain modern residual networks."""

import math
from typing import Any

import keras
import numpy as np

import kgan
from kgan.schedules import Cosine

BATCH_SIZE = 256
KIMG = 20_000


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 768,
    latent_dim: int = 64,
    horizon_kimg: float = float(KIMG),
    gamma: float | None = None,
    augment_p: float | None = None,
    learning_rate: float = 2e-4,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`.

    Over the horizon the rate falls to a quarter and `gamma` to a tenth, while augmentation rises from 0 to
    `augment_p` and the average lengthens. Their defaults are the paper's at 32, 64 and 256 px, and between those.
    """
    side, horizon = math.sqrt(image_shape[0] * image_shape[1]), 1000 * horizon_kimg
    if gamma is None:
        gamma = float(np.exp(np.interp(np.log(side), np.log([32, 64, 256]), np.log([0.05, 2, 150]))))
    augment_p = (0.55 if side <= 32 else 0.3) if augment_p is None else augment_p
    gan = kgan.models.GAN(
        kgan.networks.r3gan_generator(image_shape, num_classes, latent_dim=latent_dim, width=width),
        kgan.networks.r3gan_discriminator(image_shape, num_classes, width=width),
        num_classes=num_classes,
        average=kgan.schedules.Average(Cosine(0.0, horizon / (4 if side <= 32 else 40), horizon), ramp=None),
    )
    weakening = Cosine(1.0, 0.1, horizon)
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(learning_rate, 0.0, epsilon=1e-8),
        "loss": "relativistic",
        "penalties": [kgan.losses.R1(gamma, schedule=weakening), kgan.losses.R2(gamma, schedule=weakening)],
        "augment": kgan.augment.ADA(Cosine(0.0, augment_p, horizon), colour=0.5, cutout=1.0) if augment_p else None,
        "decay": Cosine(1.0, 0.25, horizon),
        "beta_2": Cosine(0.9, 0.99, horizon),
        "fresh_latents": True,
    }
    gan.compile(**settings | training)
    return gan
