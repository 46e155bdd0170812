"""The default: good images soonest on modest hardware.

Narrow convolutions, a dense layer in the discriminator, small batches, a high rate with no momentum, and averaged
weights to smooth out the noise that those bring. The generator's `width` is 32, or 48 below 32 pixels, where it has
fewer layers. From 100 kimg a lazy R1 keeps the discriminator from winning, and it is shown each image's tone, or long
runs would fade to grey. Shifts and cutout start before it can learn a small set by heart. Colour jitter is left out,
since it leaves so small a discriminator guessing.

In colour, the generator repeats pixels before it convolves (`resize`), so it has no checkerboard to unlearn, and
augmentation starts by 100 kimg. Fashion-MNIST's sharp greys come sooner with neither. Vectors get MLPs, the
relativistic loss, R1 and R2.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 32


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int | None = None,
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
        colour = image_shape[-1] >= 3
        resize = colour if resize is None else resize
        width = (48 if min(image_shape[:2]) < 32 else 32) if width is None else width
        blocks: dict[str, Any] = {"width": width, "resize": resize, "kernel_size": 3 if resize else 4}
        generator = kgan.networks.dcgan_generator(image_shape, num_classes, latent_dim=latent_dim, **blocks)
        head |= {"hidden": 128, "tone": True}
        discriminator = kgan.networks.dcgan_discriminator(image_shape, num_classes, width=d_width, **head)
        late = kgan.schedules.Piecewise([0, 1], [100_000])
        settings["penalties"] = [kgan.losses.R1(1e-4 * image_shape[0] * image_shape[1], every=16, schedule=late)]
        settings["augment"] = kgan.augment.DiffAugment(colour=False, after_epochs=20, by_kimg=100 if colour else 1000)
    else:
        width = 32 if width is None else width
        generator = kgan.networks.mlp_generator(image_shape, num_classes, latent_dim=latent_dim, width=4 * width)
        discriminator = kgan.networks.mlp_discriminator(image_shape, num_classes, width=8 * d_width, **head)
        settings |= {"loss": "relativistic", "penalties": [kgan.losses.R1(0.1), kgan.losses.R2(0.1)]}
    gan = kgan.models.GAN(generator, discriminator, num_classes=num_classes, average=average)
    gan.compile(**settings | training)
    return gan
