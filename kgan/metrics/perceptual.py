"""How different two images look, by VGG-16's features (Zhang et al., 2018)."""

from pathlib import Path

import keras
import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.files import PathLike
from kgan.metrics.extractors import RELEASES
from kgan.metrics.extractors.extractor import as_rgb
from kgan.metrics.extractors.vgg import STAGES, VGG16
from kgan.metrics.extractors.weights import Tensors
from kgan.ops.resample import repeat

SMALLEST_SIDE = 16  # VGG halves an image four times
LARGEST_SIDE = 256


class PerceptualDistance(keras.Model):
    """A differentiable distance for each pair of images in [-1, 1]: `distance([first, second])`.

    It is the squared difference of unit-length features, averaged over each of five maps and summed. That is LPIPS
    only when LPIPS's learned channel weights are given. Images of 512 pixels and more are averaged down to about 256.

    Args:
        weights: A file of VGG-16's weights, instead of the model hub's.
        lpips: LPIPS's `vgg.pth`, version 0.1.

    Attributes:
        label: "LPIPS", or "VGG" for plain features.
        described: The weights, in words that hold a checksum.
    """

    def __init__(self, weights: PathLike | None = None, lpips: PathLike | None = None) -> None:
        super().__init__(dtype="float32")
        found = RELEASES["vgg16"].find(weights)
        self.vgg = VGG16(Tensors(found.path, "vgg16"), top=False)
        self.label, self.described = "VGG", f"plain normalised features of vgg16 sha256:{found.sha256[:16]}"
        self.scales: tuple[np.ndarray | float, ...] = (1.0,) * len(STAGES)
        if lpips is not None:
            learned = RELEASES["vgg16"].find(lpips)
            self.scales = _lpips_scales(learned.path, [self.vgg.constants[f"{s[-1]}.bias"].shape[0] for s in STAGES])
            self.label = "LPIPS"
            self.described = f"LPIPS sha256:{learned.sha256[:16]} on vgg16 sha256:{found.sha256[:16]}"
        self.built = True

    def embed(self, images: Tensor) -> Tensor:
        """One vector for each image, such that the distance is the sum of their squared differences."""
        images = ops.cast(images, "float32")
        if len(images.shape) != 4 or images.shape[-1] > 4:
            raise InputError(f"a perceptual distance is for batches of grey or RGB images, got {tuple(images.shape)}")
        while min(images.shape[1:3]) < SMALLEST_SIDE:
            images = repeat(images)
        if (factor := min(images.shape[1:3]) // LARGEST_SIDE) > 1:
            images = ops.average_pool(images, factor, factor)
        parts = []
        for maps, scale in zip(self.vgg.stages((as_rgb(images) + 1) * 127.5), self.scales, strict=True):
            _, height, width, channels = maps.shape
            unit = maps * ops.rsqrt(ops.sum(ops.square(maps), axis=-1, keepdims=True) + 1e-12)
            parts.append(ops.reshape(unit * (scale / (height * width) ** 0.5), (-1, height * width * channels)))
        return ops.concatenate(parts, axis=1)

    def call(self, pair: tuple[Tensor, Tensor]) -> Tensor:
        return ops.sum(ops.square(self.embed(pair[0]) - self.embed(pair[1])), axis=1)


def _lpips_scales(path: Path, widths: list[int]) -> tuple[np.ndarray, ...]:
    tensors = Tensors(path, "LPIPS")
    learned = [tensors[f"lin{index}.model.1.weight"].ravel() for index in range(len(STAGES))]
    if [len(part) for part in learned] != widths or min(part.min() for part in learned) < 0:
        raise InputError(f"{path} is not LPIPS's weights for VGG: use its vgg.pth, not alex.pth or squeeze.pth")
    return tuple(np.sqrt(part) for part in learned)
