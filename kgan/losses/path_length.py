import math
from collections.abc import Callable

import keras
from keras import ops

from kgan import backend
from kgan.backend import Tensor
from kgan.errors import require_positive
from kgan.losses.adversarial import register
from kgan.settings import Settings


def path_lengths(
    synthesize: Callable[[Tensor], Tensor], styles: Tensor, noise_like: Callable[[Tensor], Tensor]
) -> Tensor:
    """How far each example's styles must move to change its image in the direction of some unit Gaussian noise."""
    images, pullback = backend.differentiate(lambda styles: ops.cast(synthesize(styles), "float32"), styles)
    gradient, _ = pullback(noise_like(images) / math.sqrt(images.shape[1] * images.shape[2]))
    return ops.sqrt(ops.mean(ops.sum(ops.square(gradient), axis=2), axis=1) + 1e-20)


@register
class PathLength(Settings):
    """Holds every path length near their running mean, which makes W smooth (Karras et al., 2020).

    It is the generator's penalty, with an update of its own on `every` so many steps, on half a batch.
    """

    weight: float = 2.0
    every: int = 4
    rate: float = 0.01

    def __post_init__(self) -> None:
        require_positive(weight=self.weight, every=self.every)
        self.mean = keras.Variable("zeros", shape=(), dtype="float32", trainable=False, name="mean_path_length")

    def __call__(
        self, synthesize: Callable[[Tensor], Tensor], styles: Tensor, seed: keras.random.SeedGenerator | None = None
    ) -> Tensor:
        lengths = path_lengths(synthesize, styles, lambda x: self.direction(x, seed))
        mean = self.mean + self.rate * (ops.mean(lengths) - self.mean)
        self.mean.assign(mean)
        return self.weight * ops.mean(ops.square(lengths - mean))

    def direction(self, images: Tensor, seed: keras.random.SeedGenerator | None) -> Tensor:
        return keras.random.normal(images.shape, dtype="float32", seed=seed)
