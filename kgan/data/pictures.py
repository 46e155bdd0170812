"""Pictures for people to look at."""

import math

import cv2
import numpy as np

from kgan import files
from kgan.data import pixels
from kgan.errors import InputError


def grid(images: np.ndarray, columns: int | None = None, gap: int = 2) -> np.ndarray:
    """Lays NHWC images out in rows, as one image. By default it is about square."""
    columns = columns or math.ceil(math.sqrt(len(images)))
    padding = ((0, -len(images) % columns), (0, gap), (0, gap), (0, 0))
    cells = np.pad(images, padding, constant_values=1)
    _, height, width, channels = cells.shape
    sheet = cells.reshape(-1, columns, height, width, channels).swapaxes(1, 2).reshape(-1, columns * width, channels)
    return np.pad(sheet, ((gap, 0), (gap, 0), (0, 0)), constant_values=1)


def save_image(image: np.ndarray, path: files.PathLike, bits: int = 8) -> None:
    """Writes one HWC image in [-1, 1] as a PNG of 8 or 16 bits. More than four channels go side by side, in grey."""
    if bits not in (8, 16):
        raise InputError(f"bits must be 8 or 16, got {bits!r}")
    if image.ndim != 3:
        raise InputError(f"expected one image (height, width, channels), got shape {image.shape}")
    image = pixels.to_bytes(image, bits)
    if image.shape[-1] > 4:
        image = np.hstack(list(np.moveaxis(image, -1, 0)))
    elif image.shape[-1] > 1:
        image = pixels.swap_red_and_blue(pixels.with_channels(image, 3 if image.shape[-1] == 3 else 4))
    with files.atomic(path) as draft:
        draft.write_bytes(cv2.imencode(".png", image)[1].tobytes())
