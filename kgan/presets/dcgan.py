"""DCGAN (Radford et al., 2016), in its common form with 4x4 kernels.

The paper's own is `width=128 kernel_size=5 prior=uniform flat_norm=True`, at batch 128. Its code also has an
L2 decay of 1e-5, which is left out here.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 64


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 64,
    kernel_size: int = 4,
    latent_dim: int = 100,
    prior: str = "normal",
    flat_norm: bool = False,
    norm: str | None = "batch",
    spectral_norm: bool = False,
    minibatch: str | None = None,
    conditioning: str = "projection",
    learning_rate: float = 2e-4,
    d_learning_rate: float | None = None,
    average: bool = False,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    shared: dict[str, Any] = {"width": width, "kernel_size": kernel_size, "norm": norm}
    gan = kgan.models.GAN(
        kgan.networks.dcgan_generator(image_shape, num_classes, latent_dim=latent_dim, flat_norm=flat_norm, **shared),
        kgan.networks.dcgan_discriminator(
            image_shape,
            num_classes,
            spectral_norm=spectral_norm,
            minibatch=minibatch,
            conditioning=conditioning,
            **shared,
        ),
        num_classes=num_classes,
        prior=prior,
        average=average,
    )
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.5, epsilon=1e-8),
        "loss": "non_saturating",
    }
    gan.compile(**settings | training)
    return gan
