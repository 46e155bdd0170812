"""A tree of image files as an `ImageSet`."""

import os
import unicodedata
from typing import Any

import numpy as np

from kgan.data import pixels
from kgan.data.decoding import decode_all
from kgan.data.image_set import ImageSet
from kgan.data.pixels import Size
from kgan.data.trees import Tree
from kgan.errors import InputError

SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff")
# These are tried too, so that a picture which can't be decoded is named rather than passed over.
OTHER_SUFFIXES = (".jpe", ".jfif", ".gif", ".ppm", ".pgm", ".jp2", ".avif", ".heic", ".heif")


def image_names(tree: Tree) -> list[str]:
    if not (names := [name for name in tree.names if name.lower().endswith(SUFFIXES + OTHER_SUFFIXES)]):
        raise InputError(f"there are no images in {tree.root}: looked for {', '.join(SUFFIXES)}")
    return names


def fitted(image: np.ndarray, size: Size | None, channels: int | None) -> np.ndarray:
    return pixels.with_channels(pixels.resize(image, size or image.shape[:2]), channels or image.shape[2])


def from_files(tree: Tree, size: Size | None, channels: int | None, skip_unreadable: bool) -> ImageSet:
    def read(name: str) -> tuple[np.ndarray]:
        image = pixels.decode(tree.read(name), alpha=channels in (2, 4), least_side=max(size) if size else None)
        return (fitted(image, size, channels),)

    (images,), names, skipped = decode_all(tree.root, image_names(tree), read, size is None, skip_unreadable)
    return _labelled(images, names, skipped)


def _labelled(images: Any, names: list[str], skipped: tuple[str, ...]) -> ImageSet:
    """A class for each folder at the first level where the paths differ, if every image is in one."""
    folders = [unicodedata.normalize("NFC", name).split("/")[:-1] for name in names]
    depth = len(os.path.commonprefix(folders))  # noqa: RUF071
    if loose := [name for name, parts in zip(names, folders, strict=True) if len(parts) <= depth]:
        why = f"{loose[0]} is not in a sub-folder named after its class"
        return ImageSet(images, why_unlabelled=why, skipped=skipped)
    class_names, labels = np.unique([parts[depth] for parts in folders], return_inverse=True)
    return ImageSet(images, labels.astype("int32"), tuple(map(str, class_names)), skipped=skipped)
