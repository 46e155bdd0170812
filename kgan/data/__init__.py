"""From files, archives, arrays and TFDS to batches of images in [-1, 1]."""

from kgan.data.image_set import ImageSet
from kgan.data.loading import DEMO, images, load
from kgan.data.originals import Originals
from kgan.data.pair_set import PairSet
from kgan.data.pictures import grid, save_image
from kgan.data.translation import load_pairs, load_unpaired, pairs, unpaired

__all__ = [
    "DEMO",
    "ImageSet",
    "Originals",
    "PairSet",
    "grid",
    "images",
    "load",
    "load_pairs",
    "load_unpaired",
    "pairs",
    "save_image",
    "unpaired",
]
