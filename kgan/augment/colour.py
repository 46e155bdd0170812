"""Changes of colour. They leave alpha and any further channels alone."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

from kgan.augment.chance import Chance
from kgan.backend import Tensor

ACROSS_GREY = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]], "float32") / np.float32(math.sqrt(3))


def on_colours(change: Callable[[Tensor], Tensor], images: Tensor, colours: int | None) -> Tensor:
    """Applies `change` to the RGB or grey channels at the front of the first `colours`."""
    count = 3 if (colours or images.shape[-1]) >= 3 else 1
    if count == images.shape[-1]:
        return change(images)
    return ops.concatenate([change(images[..., :count]), images[..., count:]], axis=-1)


def each(values: Tensor) -> Tensor:
    return ops.reshape(values, (-1, 1, 1, 1))


def random_colours(images: Tensor, chance: Chance, p: Any) -> Tensor:
    """ADA's five, each with probability `p`: brightness, contrast, a flip of luma, hue and saturation."""
    brightness = each(chance.coin(p) * chance.normal(0.2))
    contrast, saturation = (each(ops.power(2.0, chance.coin(p) * chance.normal(spread))) for spread in (0.5, 1.0))
    flip, hue = each(1 - 2 * chance.coin(p / 2)), each(chance.coin(p) * chance.uniform(-math.pi, math.pi))
    luma = ops.mean(images, axis=-1, keepdims=True)
    result = (luma + brightness) * (contrast * flip)
    if images.shape[-1] == 1:
        return result
    turned = (images - luma) * ops.cos(hue) + ops.matmul(images, ACROSS_GREY.T) * ops.sin(hue)
    return result + turned * (contrast * saturation)


def random_jitter(images: Tensor, chance: Chance) -> Tensor:
    """DiffAugment's three, always: brightness, saturation and contrast."""
    images = images + each(chance.uniform(-0.5, 0.5))
    for axes, factor in ((-1, chance.uniform(0, 2)), ((1, 2, 3), chance.uniform(0.5, 1.5))):
        mean = ops.mean(images, axis=axes, keepdims=True)
        images = mean + (images - mean) * each(factor)
    return images
