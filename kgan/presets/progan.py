"""Progressive GAN (Karras et al., 2018): both networks grow from 4x4, under WGAN-GP and a drift penalty."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 16
KIMG = 12_000


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 512,
    channel_base: int | None = None,
    latent_dim: int = 512,
    horizon_kimg: float = float(KIMG),
    stage_kimg: float | None = None,
    learning_rate: float = 1e-3,
    **training: Any,
) -> kgan.models.ProgressiveGAN:
    """Returns a compiled model. `training` overrides any argument of `compile`.

    Each size fades in for `stage_kimg` and is then held for as long: by default, a twentieth of the horizon.
    """
    widths: dict[str, Any] = {"width": width, "channel_base": channel_base or 32 * width}
    stage = 1000 * (stage_kimg or horizon_kimg / 20)
    gan = kgan.models.ProgressiveGAN(
        kgan.networks.progan_generator(image_shape, num_classes, latent_dim=latent_dim, **widths),
        kgan.networks.progan_discriminator(image_shape, num_classes, **widths),
        kgan.schedules.Growth(stage, stage),
        num_classes=num_classes,
        average=kgan.schedules.Average(11_085),  # the authors' 0.999 a step, at their batch of 16
    )
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.99, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.99, epsilon=1e-8),
        "loss": "wasserstein",
        "penalties": [kgan.losses.GradientPenalty(10.0), kgan.losses.Drift(0.001)],
        "fresh_latents": True,
    }
    gan.compile(**settings | training)
    return gan
