"""Colourisation, learned from one folder of colour photos.

    kgan train recipes/colourise.py --data photos --size 128 --out runs/colour
    kgan translate runs/colour --data old_photos --out coloured

The U-Net chooses only the colours. Brightness passes straight from the source, so no detail is lost or made up.
"""

import functools
from typing import Any

import keras
import numpy as np

import kgan

BATCH_SIZE = 1
KIMG = 80
# From RGB to brightness and two colour differences, as JPEG has them.
TO_YCBCR = np.array([[0.299, 0.587, 0.114], [-0.168736, -0.331264, 0.5], [0.5, -0.418688, -0.081312]], "float32")


def grey(image: np.ndarray) -> np.ndarray:
    return image @ TO_YCBCR[0]


load_data = functools.partial(kgan.data.load_pairs, channels=3, make_source=grey)


def build(
    image_shape: tuple[int, ...], num_classes: int = 0, *, width: int = 64, horizon_kimg: float = KIMG, **training: Any
) -> kgan.models.Pix2Pix:
    if image_shape[-1] != 3:
        raise kgan.InputError(f"colourisation learns from RGB photos, got {image_shape[-1]} channels")
    brightness = keras.Input((None, None, 1))
    colours = kgan.networks.unet_generator((*image_shape[:2], 2), 1, width=width)(brightness)
    to_rgb = keras.layers.Dense(3, use_bias=False, trainable=False)
    rgb = to_rgb(keras.layers.Concatenate()([brightness, colours]))
    to_rgb.set_weights([np.linalg.inv(TO_YCBCR).T])
    translator = kgan.models.Pix2Pix(
        keras.Model(brightness, keras.ops.clip(rgb, -1.0, 1.0), name="generator"),
        kgan.networks.patch_discriminator(image_shape, 1, width=width),
    )
    decay = kgan.schedules.LinearDecay(start=500 * horizon_kimg, end=1000 * horizon_kimg)
    settings: dict[str, Any] = {"decay": decay}
    translator.compile(**settings | training)
    return translator
