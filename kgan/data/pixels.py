"""One image's way from a file's bytes to the wanted size and channels. Stored pixels are uint8, uint16 or float32."""

import cv2
import numpy as np

from kgan.errors import InputError

Size = tuple[int, int]


def decode(data: bytes, alpha: bool = False) -> np.ndarray | None:
    """Grey or RGB pixels, upright, at the file's bit depth, or None if it is unreadable. `alpha` keeps that too."""
    flags = cv2.IMREAD_UNCHANGED if alpha else cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    try:
        image = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    except cv2.error:
        return None
    if image is None or image.dtype not in (np.uint8, np.uint16):
        return None
    if image.ndim == 2:
        return image[..., None]
    if alpha and image.shape[-1] != 4:  # keeping alpha skips the rotation that a camera asked for
        return decode(data)
    return swap_red_and_blue(image)


def swap_red_and_blue(image: np.ndarray) -> np.ndarray:
    """Between RGB(A) and OpenCV's BGR(A)."""
    return cv2.cvtColor(image, cv2.COLOR_BGR2RGB if image.shape[-1] == 3 else cv2.COLOR_BGRA2RGBA)


def resize(image: np.ndarray, size: Size) -> np.ndarray:
    """Crops the centre to the wanted proportions, then scales it: by area when shrinking, so nothing aliases."""
    if image.shape[:2] == size:
        return image
    scale = min(image.shape[0] / size[0], image.shape[1] / size[1])
    height, width = (max(round(side * scale), 1) for side in size)
    top, left = (image.shape[0] - height) // 2, (image.shape[1] - width) // 2
    crop = image[top : top + height, left : left + width]
    method = cv2.INTER_AREA if scale >= 1 else cv2.INTER_LINEAR
    # OpenCV takes at most four channels at a time.
    parts = [cv2.resize(crop[..., c : c + 4], size[::-1], interpolation=method) for c in range(0, crop.shape[-1], 4)]
    return np.dstack(parts)


def with_channels(image: np.ndarray, channels: int) -> np.ndarray:
    """Converts among grey, grey with alpha, RGB and RGBA."""
    present = image.shape[-1]
    if present == channels:
        return image
    if not (1 <= present <= 4 and 1 <= channels <= 4):
        raise InputError(f"can't make {channels} channels from {present}: only 1 to 4 can be converted")
    colour = image[..., : 3 if present >= 3 else 1]
    if channels >= 3:
        colour = np.broadcast_to(colour, (*image.shape[:2], 3))
    elif present >= 3:
        colour = cv2.cvtColor(np.ascontiguousarray(colour), cv2.COLOR_RGB2GRAY)[..., None]
    opaque = np.full_like(image[..., :1], 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max)
    return np.dstack([colour] if channels % 2 else [colour, opaque if present % 2 else image[..., -1:]])


def to_unit_range(pixels: np.ndarray) -> np.ndarray:
    """Stored pixels as float32 in [-1, 1]."""
    if pixels.dtype.kind == "f":
        return pixels
    return pixels.astype(np.float32) / np.float32(np.iinfo(pixels.dtype).max / 2) - 1


def to_bytes(images: np.ndarray) -> np.ndarray:
    """[-1, 1] to the nearest of 256 levels."""
    return np.clip(np.rint((images + 1) * 127.5), 0, 255).astype(np.uint8)
