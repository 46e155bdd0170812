"""CycleGAN (Zhu et al., 2017): unpaired translation by two residual networks that must undo each other.

The horizon is the paper's 200 epochs of its 1,334 zebras. The learning rates fall over its second half.
"""

import functools
from typing import Any

import keras

import kgan

BATCH_SIZE = 1
KIMG = 267
load_data = kgan.data.load_unpaired


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    source_channels: int | None = None,
    width: int = 64,
    d_width: int | None = None,
    blocks: int | None = None,
    unet_levels: int | None = None,
    patch_depth: int | None = None,
    pool_size: int = 50,
    cycle_weight: float = 10.0,
    identity_weight: float | None = None,
    learning_rate: float = 2e-4,
    horizon_kimg: float = KIMG,
    average: bool = False,
    **training: Any,
) -> kgan.models.CycleGAN:
    """Returns a compiled model. `image_shape` is that of B. `training` overrides any argument of `compile`.

    With `unet_levels` the generators are U-Nets of that depth, which need far less arithmetic than the paper's.
    """
    if num_classes:
        raise kgan.InputError("cyclegan is conditioned on images, and takes no classes")
    b, a = image_shape, (*image_shape[:-1], source_channels or image_shape[-1])
    if unet_levels is None:
        generator = functools.partial(kgan.networks.resnet_translator, blocks=blocks)
    elif blocks is None:
        generator = functools.partial(kgan.networks.unet_generator, levels=unet_levels, norm="instance", dropout=0.0)
    else:
        raise kgan.InputError("a U-Net has no residual blocks: leave out blocks or unet_levels")
    judging: dict[str, Any] = {"width": d_width or width, "depth": patch_depth, "norm": "instance"}
    translator = kgan.models.CycleGAN(
        generator(b, a[-1], width=width),
        generator(a, b[-1], width=width),
        kgan.networks.patch_discriminator(b, **judging),
        kgan.networks.patch_discriminator(a, **judging),
        pool_size=pool_size,
        average=average,
    )
    settings = {
        "g_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "d_optimizer": keras.optimizers.Adam(learning_rate, 0.5, epsilon=1e-8),
        "loss": "least_squares",
        "cycle_weight": cycle_weight,
        "identity_weight": identity_weight,
        "decay": kgan.schedules.LinearDecay(start=500 * horizon_kimg, end=1005 * horizon_kimg),  # 101 epochs in 100
    }
    translator.compile(**settings | training)
    return translator
