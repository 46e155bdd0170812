from typing import Any

import numpy as np
from keras import ops

from kgan.augment.base import Augmentation, register
from kgan.backend import Tensor
from kgan.errors import require_positive


@register
class FadingBlur(Augmentation):
    """A blur that shrinks from `sigma` pixels to nothing in `images` images (Karras et al., 2021).

    It keeps the discriminator off fine detail early on. The kernel is 2^-(x / sigma)^2, out to 3 sigma.
    """

    sigma: float = 10.0
    images: float = 200_000

    def __post_init__(self) -> None:
        require_positive(sigma=self.sigma, images=self.images)

    def is_active(self, images_seen: int, data_size: int | None = None) -> bool:
        return 3 * self.sigma * (1 - images_seen / self.images) >= 1

    def __call__(self, images: Tensor, seed: Any = None, images_seen: Any = 0, colours: int | None = None) -> Tensor:
        sigma = ops.maximum(self.sigma * (1 - ops.cast(images_seen, "float32") / self.images), 1e-3)

        def weights(offsets: np.ndarray) -> Tensor:
            distance = ops.abs(offsets.astype("float32"))
            return ops.where(distance <= 3 * sigma, ops.power(2.0, -ops.square(distance / sigma)), 0.0)

        reach = int(3 * self.sigma)
        total = ops.sum(weights(np.arange(-reach, reach + 1)))
        rows, columns = (weights(np.subtract.outer(*[np.arange(side)] * 2)) / total for side in images.shape[1:3])
        return ops.einsum("xw,nywc->nyxc", columns, ops.einsum("yh,nhwc->nywc", rows, images))
