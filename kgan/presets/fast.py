"""The default: good images soonest on modest hardware.

Narrow convolutions, a dense layer in the discriminator, small batches, a high rate with no momentum, and averaged
weights to smooth out the noise that those bring. In colour, the generator repeats pixels before it convolves
(`resize`), so it has no checkerboard to unlearn; Fashion-MNIST's sharp greys come sooner without that.
From 100 kimg a lazy R1 keeps the discriminator from winning, and it is shown each image's tone, or long runs would
fade to grey. Shifts and cutout start before it can learn a small set by heart. Colour jitter is left out, since it
leaves so small a discriminator guessing. Vectors get MLPs, the relativistic loss, R1 and R2.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 32


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 32,
    d_width: int = 16,
    latent_dim: int = 64,
    resize: bool | None = None,
    spectral_norm: bool = False,
    minibatch: str | None = None,
    conditioning: str = "projection",
    learning_rate: float = 2e-3,
    d_learning_rate: float | None = None,
    average: bool = True,
    **training: Any,
) -> kgan.models.GAN:
    """Returns a compiled model. `training` overrides any argument of `compile`."""
    settings: dict[str, Any] = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.99, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(d_learning_rate or learning_rate, 0.0, 0.99, epsilon=1e-8),
    }
    head: dict[str, Any] = {"spectral_norm": spectral_norm, "minibatch": minibatch, "conditioning": conditioning}
    if len(image_shape) == 3:
        resize = image_shape[-1] >= 3 if resize is None else resize
        blocks: dict[str, Any] = {"width": width, "resize": resize, "kernel_size": 3 if resize else 4}
        generator = kgan.networks.dcgan_generator(image_shape, num_classes, latent_dim=latent_dim, **blocks)
        head |= {"hidden": 128, "tone": True}
        discriminator = kgan.networks.dcgan_discriminator(image_shape, num_classes, width=d_width, **head)
        late = kgan.schedules.Piecewise([0, 1], [100_000])
        settings["penalties"] = [kgan.losses.R1(1e-4 * image_shape[0] * image_shape[1], every=16, schedule=late)]
        settings["augment"] = kgan.augment.DiffAugment(colour=False, after_epochs=20, by_kimg=100)
    else:
        generator = kgan.networks.mlp_generator(image_shape, num_classes, latent_dim=latent_dim, width=4 * width)
        discriminator = kgan.networks.mlp_discriminator(image_shape, num_classes, width=8 * d_width, **head)
        settings |= {"loss": "relativistic", "penalties": [kgan.losses.R1(0.1), kgan.losses.R2(0.1)]}
    gan = kgan.models.GAN(generator, discriminator, num_classes=num_classes, average=average)
    gan.compile(**settings | training)
    return gan
