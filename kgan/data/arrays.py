"""Arrays, in memory or in NumPy's files, as an `ImageSet`."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kgan.data import pixels
from kgan.data.image_set import ImageSet
from kgan.data.pixels import Size
from kgan.data.trees import open_zip
from kgan.errors import InputError, require_image_range

IMAGE_KEYS = ("images", "x_train", "x", "data", "arr_0")
LABEL_KEYS = ("labels", "y_train", "y", "arr_1")
MOST_CLASSES = 100_000


def from_arrays(
    images: Any, labels: Any, size: Size | None, channels: int | None, class_names: Sequence[str] = ()
) -> ImageSet:
    """Takes NHW or NHWC images (uint8, uint16, or floats in [-1, 1]), or (count, features) vectors."""
    images = np.asarray(images)
    if images.ndim not in (2, 3, 4) or not images.size or images.dtype.kind not in "biuf":
        raise InputError(
            f"expected numbers of shape (count, height, width[, channels]), got {images.dtype} {images.shape}"
        )
    if images.ndim == 2:
        if size or channels:
            raise InputError(f"an array of shape {images.shape} holds vectors, which have no size or channels to set")
        return ImageSet(_finite(images.astype("float32")), *_labels(labels, len(images), class_names))
    images = _stored(images[..., None] if images.ndim == 3 else images)
    if images.shape[1] in (1, 3, 4) and images.shape[3] >= 8:
        raise InputError(f"shape {images.shape} looks channels-first: pass images.transpose(0, 2, 3, 1)")
    size, channels = size or images.shape[1:3], channels or images.shape[3]
    if (*size, channels) != images.shape[1:]:
        images = np.stack([pixels.with_channels(pixels.resize(image, size), channels) for image in images])
    return ImageSet(images, *_labels(labels, len(images), class_names))


def from_numpy_file(path: Path, size: Size | None, channels: int | None) -> ImageSet:
    """A `.npy` of images, or a `.npz` with "images" and perhaps "labels" and "class_names". Pickles are refused."""
    if path.suffix.lower() == ".npz" and zipfile.is_zipfile(path):
        open_zip(path).close()
    try:
        loaded = np.load(path, allow_pickle=False)
        named = {"images": loaded} if isinstance(loaded, np.ndarray) else {k.lower(): v for k, v in loaded.items()}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise InputError(f"can't read {path} as plain arrays: {error}") from error
    if len(named) == 1:
        return from_arrays(named.popitem()[1], None, size, channels)
    images, labels = (next((named[key] for key in keys if key in named), None) for keys in (IMAGE_KEYS, LABEL_KEYS))
    if images is None:
        raise InputError(f"{path} holds {', '.join(named)}: name the images one of {', '.join(IMAGE_KEYS)}")
    data = from_arrays(images, None, size, channels)
    try:
        return ImageSet(data.pixels, *_labels(labels, len(data), list(named.get("class_names", ()))))
    except InputError as error:  # they may never be asked for
        return ImageSet(data.pixels, why_unlabelled=f"in {path}, {error}")


def _finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise InputError(f"example {np.argwhere(~np.isfinite(values))[0, 0]} holds NaN or infinity: remove or mend it")
    return values


def _stored(images: np.ndarray) -> np.ndarray:
    if images.dtype == bool:
        return images.astype("uint8") * 255
    if images.dtype.kind == "f":
        if require_image_range(_finite(images)) >= 0 and images.any():
            raise InputError("float images must lie in [-1, 1], but these seem to lie in [0, 1]: pass 2 * x - 1")
        return images.astype("float32", copy=False)
    if images.dtype.kind == "u" and images.itemsize == 2:
        return images.astype("uint16", copy=False)
    low, high = images.min(), images.max()
    if low < 0 or high > 255:
        raise InputError(f"{images.dtype} images span [{low:g}, {high:g}]: pass uint8, uint16, or floats in [-1, 1]")
    return images.astype("uint8", copy=False)


def _labels(labels: Any, count: int, class_names: Sequence[str]) -> tuple[np.ndarray | None, tuple[str, ...]]:
    if labels is None:
        return None, ()
    labels = np.asarray(labels)
    if labels.ndim == 2 and labels.shape[1] > 1 and np.isin(labels, (0, 1)).all() and (labels.sum(axis=1) == 1).all():
        labels = labels.argmax(axis=1)
    if labels.shape not in ((count,), (count, 1)):
        raise InputError(f"expected one class number or name for each of {count} images, got shape {labels.shape}")
    if labels.dtype.kind in "USO":
        names, numbers = np.unique(labels.ravel().astype(str), return_inverse=True)
        return numbers.astype("int32"), tuple(map(str, names))
    limit = len(class_names) or MOST_CLASSES
    if len(wrong := labels[(labels < 0) | (labels >= limit) | (labels % 1 != 0)]):
        raise InputError(f"label {wrong[0]} is out of range: classes are whole numbers from 0 to {limit - 1}")
    return labels.ravel().astype("int32"), tuple(map(str, class_names or range(int(labels.max()) + 1)))
