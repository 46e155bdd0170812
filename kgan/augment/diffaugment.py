from typing import Any

from keras import ops

from kgan.augment import colour, geometry
from kgan.augment.base import Augmentation, register
from kgan.augment.chance import Chance
from kgan.backend import Tensor


@register
class DiffAugment(Augmentation):
    """Colour jitter, a shift of up to an eighth, and cutout, on every image (Zhao et al., 2020).

    With `after_epochs` it starts only once the data has been seen so many times, or at `by_kimg` if that is sooner.
    Epochs need the data's size: on a pipeline that has no `len`, such as an endless one, only `by_kimg` starts it.
    """

    colour: bool = True
    translation: bool = True
    cutout: bool = True
    after_epochs: float = 0
    by_kimg: float | None = None

    def is_active(self, images_seen: int, data_size: int | None = None) -> bool:
        if self.by_kimg is not None and images_seen >= 1000 * self.by_kimg:
            return True
        return not self.after_epochs or (data_size is not None and images_seen >= self.after_epochs * data_size)

    def __call__(self, images: Tensor, seed: Any = None, images_seen: Any = 0, colours: int | None = None) -> Tensor:
        chance = Chance(ops.shape(images)[0], seed, most=8)
        if self.colour:
            images = colour.on_colours(lambda x: colour.random_jitter(x, chance), images, colours)
        if self.translation:
            down, right = (int(side / 8 + 0.5) for side in images.shape[1:3])
            images = geometry.translate(images, *(chance.integer(2 * reach + 1) - reach for reach in (right, down)))
        return geometry.random_cutout(images, chance, 1.0) if self.cutout else images
