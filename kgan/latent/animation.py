from pathlib import Path

import cv2
import numpy as np

from kgan import files
from kgan.data import pixels
from kgan.errors import InputError

SUFFIXES = (".gif", ".webp")
FASTEST = 50  # frames a second; browsers slow down anything faster


def require_animation(path: files.PathLike, fps: float) -> None:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise InputError(f"an animation's name ends in {' or '.join(SUFFIXES)}, got {path}")
    if not 0.1 <= fps <= FASTEST:
        raise InputError(f"fps must lie from 0.1 to {FASTEST}, got {fps}")


def save_animation(frames: np.ndarray, path: files.PathLike, fps: float = 25) -> None:
    """Writes NHWC frames in [-1, 1] as an endless GIF, or as a lossless WebP, which keeps every colour."""
    require_animation(path, fps)
    if np.ndim(frames) != 4 or not len(frames):
        raise InputError(f"expected frames (count, height, width, channels), got shape {np.shape(frames)}")
    animation, suffix = cv2.Animation(), Path(path).suffix.lower()
    animation.frames = [pixels.swap_red_and_blue(pixels.with_channels(pixels.to_bytes(x), 3)) for x in frames]
    animation.durations = [round(1000 / fps)] * len(frames)
    # By default a GIF gets a fixed palette and dither, which turn greys into coloured speckle. 3 is no dither.
    options = [cv2.IMWRITE_GIF_QUALITY, 8, cv2.IMWRITE_GIF_DITHER, 3] if suffix == ".gif" else []
    with files.atomic(path) as draft:
        draft.write_bytes(cv2.imencodeanimation(suffix, animation, options or [cv2.IMWRITE_WEBP_QUALITY, 101])[1])
