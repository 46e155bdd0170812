"""Super-resolution, learned from one folder of sharp photos. Its translations are `SCALE` times as wide and high.

    kgan train recipes/super_resolution.py --data photos --size 128 --out runs/sharp
    kgan translate runs/sharp --data thumbnails --out enlarged

The generator adds detail to a smooth enlargement. It has no norm, so an image's brightness and contrast are kept.
"""

import functools
from typing import Any

import keras
import numpy as np

import kgan
from kgan.layers import PaddedConv, PaddedConvTranspose

BATCH_SIZE = 4
KIMG = 80
DOUBLINGS = 2
SCALE = 2**DOUBLINGS


def shrink(image: np.ndarray) -> np.ndarray:
    height, width, channels = image.shape
    if height % SCALE or width % SCALE:
        raise kgan.InputError(f"size {height}x{width} can't be shrunk {SCALE} times: choose multiples of {SCALE}")
    return image.reshape(height // SCALE, SCALE, width // SCALE, SCALE, channels).mean(axis=(1, 3))


load_data = functools.partial(kgan.data.load_pairs, make_source=shrink)


def build(
    image_shape: tuple[int, ...],
    num_classes: int = 0,
    *,
    width: int = 64,
    blocks: int = 8,
    horizon_kimg: float = KIMG,
    **training: Any,
) -> kgan.models.Pix2Pix:
    channels = image_shape[-1]
    small = keras.Input((None, None, channels))
    x = PaddedConv(width, 5, reflect=True)(small)
    for _ in range(blocks):
        change = PaddedConv(width, reflect=True, activation="relu")(x)
        x = keras.layers.Add()([x, PaddedConv(width, reflect=True)(change)])
    for _ in range(DOUBLINGS):
        x = PaddedConvTranspose(width, activation="leaky_relu")(x)
    smooth = keras.layers.UpSampling2D(SCALE, interpolation="bilinear")(small)
    large = keras.layers.Add()([smooth, PaddedConv(channels, reflect=True)(x)])
    translator = kgan.models.Pix2Pix(
        keras.Model(small, keras.ops.clip(large, -1.0, 1.0), name="generator"),
        kgan.networks.patch_discriminator(image_shape, channels, width=width, norm=None, spectral_norm=True),
    )
    decay = kgan.schedules.LinearDecay(start=500 * horizon_kimg, end=1000 * horizon_kimg)
    settings: dict[str, Any] = {"decay": decay}
    translator.compile(**settings | training)
    return translator
