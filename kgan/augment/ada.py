import warnings
from typing import Any

import keras
from keras import ops

from kgan.augment import colour, geometry
from kgan.augment.base import Augmentation, register
from kgan.augment.chance import Chance
from kgan.backend import Tensor
from kgan.errors import InputError, require_positive
from kgan.schedules import Schedule, value_at

INTERVAL = 4  # steps between adjustments


@register
class ADA(Augmentation):
    """Adaptive discriminator augmentation (Karras et al., 2020): many changes, each made with probability p.

    p rises while the discriminator overfits, and falls otherwise. It stays within [0, 1].

    Args:
        p: A fixed or scheduled probability. By default it adapts, from 0.
        target: The mean sign of the real logits to aim for: 0.6 is 80% of them judged real.
        speed: The images in which p can go from 0 to 1. The paper fine-tunes with 100,000.
        blits: The factor on p for flips, quarter turns and whole-pixel shifts.
        geometry: The factor for zooms, rotations, stretches and fractional shifts.
        colour: The factor for brightness, contrast, luma flips, hue and saturation.
        cutout: The factor for cutout.
    """

    p: float | Schedule | None = None
    target: float = 0.6
    speed: float = 500_000
    blits: float = 1.0
    geometry: float = 1.0
    colour: float = 1.0
    cutout: float = 0.0

    def __post_init__(self) -> None:
        require_positive(speed=self.speed)
        if not (isinstance(self.p, Schedule | None) or 0 <= self.p <= 1) or not -1 < self.target < 1:
            raise InputError(f"p must be in [0, 1] and target in (-1, 1), got {self.p} and {self.target}")
        self.adapted, self.sign_total, self.sign_count = (
            keras.Variable("zeros", shape=(), dtype="float32", trainable=False, autocast=False, name=f"ada_{name}")
            for name in ("p", "sign_total", "sign_count")
        )
        self.warned = False

    def __call__(self, images: Tensor, seed: Any = None, images_seen: Any = 0, colours: int | None = None) -> Tensor:
        p = self.adapted.value if self.p is None else ops.cast(value_at(self.p, images_seen), "float32")
        chance = Chance(ops.shape(images)[0], seed)
        if self.blits or self.geometry:
            move = geometry.random_blit(geometry.IDENTITY, chance, p * self.blits, *images.shape[1:3])
            images = geometry.warp(
                images, geometry.random_distortion(move, chance, p * self.geometry, *images.shape[1:3])
            )
        if self.colour:
            images = colour.on_colours(lambda x: colour.random_colours(x, chance, p * self.colour), images, colours)
        return geometry.random_cutout(images, chance, p * self.cutout) if self.cutout else images

    def observe(self, real_logits: Tensor, images: Any) -> dict[str, Tensor]:
        if self.p is not None:
            return {}
        # p moves by the signs of earlier steps alone, since those have been averaged over the replicas.
        due = ops.cast(self.sign_count > INTERVAL - 0.5, "float32")
        direction = ops.sign(self.sign_total / INTERVAL - self.target)
        self.adapted.assign(ops.clip(self.adapted + due * direction * images * INTERVAL / self.speed, 0.0, 1.0))
        self.sign_total.assign((1 - due) * self.sign_total + ops.mean(ops.sign(real_logits)))
        self.sign_count.assign((1 - due) * self.sign_count + 1)
        return {"augment_p": self.adapted.value}

    def review(self) -> None:
        if not self.warned and self.p is None and self.adapted.numpy() >= 1:
            self.warned = True
            warnings.warn(
                "ADA's p has reached 1 and the discriminator still overfits, so augmentations may show in the "
                "samples: use more data, a stronger R1 penalty, or a higher target",
                stacklevel=2,
            )
