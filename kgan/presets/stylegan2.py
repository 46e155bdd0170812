"""StyleGAN2 (Karras et al., 2020): demodulation, lazy R1 and path length. Add `augment=ada` for small data."""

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
    mapping_depth: int = 8,
    d_mapping_depth: int = 8,
    residual: bool = True,
    group_size: int = 4,
    clamp: float | None = 256.0,
    gamma: float | None = None,
    mixing: float = 0.9,
    path_weight: float = 2.0,
    learning_rate: float = 2e-3,
    average_kimg: float = 10.0,
    augment: Any = None,
    fine_tuning: bool = False,
    **training: Any,
) -> kgan.models.StyleGAN:
    """Returns a compiled model: configuration F. `training` overrides any argument of `compile`.

    R1's `gamma` is by default 10 at 1024x1024, and in proportion to the pixels. `fine_tuning` makes ADA adapt five
    times as fast, and gives the average its full half-life from the start.
    """
    generator = kgan.networks.stylegan2_generator(
        image_shape,
        num_classes,
        latent_dim=latent_dim,
        w_dim=w_dim or latent_dim,
        mapping_depth=mapping_depth,
        width=width,
        channel_base=channel_base or 64 * width,
        clamp=clamp,
    )
    discriminator = kgan.networks.stylegan2_discriminator(
        image_shape,
        num_classes,
        width=d_width or width,
        channel_base=d_channel_base or channel_base or 64 * (d_width or width),
        group_size=group_size,
        residual=residual,
        mapping_depth=d_mapping_depth,
        clamp=clamp,
    )
    average = kgan.schedules.Average(1000 * average_kimg, None if fine_tuning else 0.05)
    gan = kgan.models.StyleGAN(generator, discriminator, num_classes=num_classes, average=average)
    gamma = 10 * image_shape[0] * image_shape[1] / 1024**2 if gamma is None else gamma
    settings = {
        "g_optimizer": kgan.losses.lazy_adam(learning_rate, every=4),
        "d_optimizer": kgan.losses.lazy_adam(learning_rate, every=16),
        "penalties": [kgan.losses.R1(gamma, every=16)],
        "mixing": mixing,
        "path_length": kgan.losses.PathLength(path_weight) if path_weight else None,
        "augment": kgan.augment.ADA(speed=100_000) if fine_tuning and augment == "ada" else augment,
    }
    gan.compile(**settings | training)
    return gan
