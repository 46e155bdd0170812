"""StyleGAN (Karras et al., 2019): styles through AdaIN, noise and mixing, growing from 8x8."""

from typing import Any

import keras

import kgan

BATCH_SIZE = 32
KIMG = 25_000


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 512,
    channel_base: int | None = None,
    latent_dim: int = 512,
    mapping_depth: int = 8,
    horizon_kimg: float = float(KIMG),
    stage_kimg: float | None = None,
    gamma: float = 10.0,
    mixing: float = 0.9,
    learning_rate: float = 1e-3,
    **training: Any,
) -> kgan.models.StyleGAN:
    """Returns a compiled model. `training` overrides any argument of `compile`.

    Each size fades in for `stage_kimg` and is then held for as long: by default, 600 for each 25,000 of the horizon.
    """
    widths: dict[str, Any] = {"width": width, "channel_base": channel_base or 32 * width}
    stage = 1000 * (stage_kimg or horizon_kimg * 600 / KIMG)
    gan = kgan.models.StyleGAN(
        kgan.networks.stylegan_generator(
            image_shape, num_classes, latent_dim=latent_dim, w_dim=latent_dim, mapping_depth=mapping_depth, **widths
        ),
        kgan.networks.progan_discriminator(image_shape, num_classes, blur=True, conditioning="projection", **widths),
        growth=kgan.schedules.Growth(stage, stage, first_stage=1),
        num_classes=num_classes,
        average=kgan.schedules.Average(10_000),
    )
    # The rate rises as 128, 256 and 512 pixels start to fade in.
    starts = [periods * stage for side, periods in ((128, 7), (256, 9), (512, 11)) if side <= min(image_shape[:2])]
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.99, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(learning_rate, 0.0, 0.99, epsilon=1e-8),
        "penalties": [kgan.losses.R1(gamma)],
        "mixing": mixing,
        "decay": kgan.schedules.Piecewise([1.0, 1.5, 2.0, 3.0], starts) if starts else None,
    }
    gan.compile(**settings | training)
    return gan
