"""StyleGAN3-T (Karras et al., 2021): alias-free, so that detail moves with the image when it shifts."""

from typing import Any

import kgan

BATCH_SIZE = 32
KIMG = 25_000


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 512,
    channel_base: int | None = None,
    d_width: int | None = None,
    d_channel_base: int | None = None,
    latent_dim: int = 512,
    w_dim: int | None = None,
    depth: int = 14,
    mapping_depth: int = 2,
    d_mapping_depth: int = 8,
    group_size: int = 4,
    clamp: float | None = 256.0,
    gamma: float | None = None,
    learning_rate: float = 2.5e-3,
    d_learning_rate: float = 2e-3,
    average_kimg: float = 10.0,
    augment: Any = None,
    fine_tuning: bool = False,
    **training: Any,
) -> kgan.models.StyleGAN:
    """Returns a compiled model. `training` overrides any argument of `compile`.

    R1's `gamma` is by default 32 at 1024x1024, and in proportion to the pixels. `fine_tuning` makes ADA adapt five
    times as fast, and gives the average its full half-life from the start.
    """
    pixels = image_shape[0] * image_shape[1]
    base_factor = 64 if pixels > 256**2 else 32
    generator = kgan.networks.stylegan3_generator(
        image_shape,
        num_classes,
        latent_dim=latent_dim,
        w_dim=w_dim or latent_dim,
        mapping_depth=mapping_depth,
        depth=depth,
        width=width,
        channel_base=channel_base or base_factor * width,
        clamp=clamp,
    )
    discriminator = kgan.networks.stylegan2_discriminator(
        image_shape,
        num_classes,
        width=d_width or width,
        channel_base=d_channel_base or channel_base or base_factor * (d_width or width),
        group_size=group_size,
        mapping_depth=d_mapping_depth,
        clamp=clamp,
    )
    average = kgan.schedules.Average(1000 * average_kimg, None if fine_tuning else 0.05)
    gan = kgan.models.StyleGAN(generator, discriminator, num_classes=num_classes, average=average)
    settings = {
        "g_optimizer": kgan.losses.lazy_adam(learning_rate, every=None),
        "d_optimizer": kgan.losses.lazy_adam(d_learning_rate, every=16),
        "penalties": [kgan.losses.R1(32 * pixels / 1024**2 if gamma is None else gamma, every=16)],
        "augment": kgan.augment.ADA(speed=100_000) if fine_tuning and augment == "ada" else augment,
    }
    gan.compile(**settings | training)
    return gan
