"""pix2pix (Isola et al., 2017): paired translation by a U-Net, a PatchGAN and an L1 loss.

The horizon is the paper's 200 epochs of its 400 facades. The learning rates fall over its second half.
"""

from typing import Any

import keras

import kgan

BATCH_SIZE = 1
KIMG = 80
load_data = kgan.data.load_pairs


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    source_channels: int | None = None,
    width: int = 64,
    d_width: int | None = None,
    patch_depth: int | None = None,
    norm: str | None = "batch",
    dropout: float = 0.5,
    l1_weight: float = 100.0,
    adversarial_weight: float = 1.0,
    learning_rate: float = 2e-4,
    horizon_kimg: float = KIMG,
    average: bool = False,
    **training: Any,
) -> kgan.models.Pix2Pix:
    """Returns a compiled model. `image_shape` is a target's. `training` overrides any argument of `compile`."""
    if num_classes:
        raise kgan.InputError("pix2pix is conditioned on images, and takes no classes")
    source_channels = source_channels or image_shape[-1]
    translator = kgan.models.Pix2Pix(
        kgan.networks.unet_generator(image_shape, source_channels, width=width, norm=norm, dropout=dropout),
        kgan.networks.patch_discriminator(
            image_shape, source_channels, width=d_width or width, depth=patch_depth, norm=norm
        ),
        average=average,
    )
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "loss": "non_saturating",
        "l1_weight": l1_weight,
        "adversarial_weight": adversarial_weight,
        "decay": kgan.schedules.LinearDecay(start=500 * horizon_kimg, end=1005 * horizon_kimg),  # 101 epochs in 100
    }
    translator.compile(**settings | training)
    return translator
