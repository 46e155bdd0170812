"""From files, archives, arrays and TFDS to batches of images in [-1, 1]."""

from kgan.data.image_set import ImageSet
from kgan.data.loading import DEMO, images, load
from kgan.data.pictures import grid, save_image

__all__ = ["DEMO", "ImageSet", "grid", "images", "load", "save_image"]
