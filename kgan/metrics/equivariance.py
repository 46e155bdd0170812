"""EQ-T and EQ-R (Karras et al., 2021, appendix E): whether moving a generator's canvas just moves its image."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from keras import ops

from kgan.errors import InputError, require_positive
from kgan.ops import interpolate

LOBES = 3  # of the Lanczos window
FINE = 4  # rotation resamples from so many times the resolution
LARGEST_SHIFT = 1 / 8
BATCH_SIZE = 4  # images that share one random move


class Equivariance(NamedTuple):
    """PSNRs in decibels, with a peak of 2: for shifts by whole pixels, for any shifts, and for rotations."""

    eq_t: float
    eq_t_fractional: float
    eq_r: float


def equivariance(model: Any, count: int = 50_000, seed: int = 0) -> Equivariance:
    """Compares `count` images of a StyleGAN3, moved afterwards, with those made on a canvas that was moved first."""
    require_positive(count=count)
    if not hasattr(model, "synthesize"):
        raise InputError("equivariance is for a generator that can be shifted and rotated, such as StyleGAN3's")
    size = np.array(model.signature.shape[1::-1])
    if size.min() < 6 * LOBES:
        raise InputError(f"equivariance needs images of at least {6 * LOBES} pixels a side, as it leaves out a border")
    rng, totals = np.random.default_rng(seed), np.zeros((3, 2))
    for first in range(seed, seed + count, BATCH_SIZE):
        seeds = np.arange(first, min(first + BATCH_SIZE, seed + count))
        styles = model.styles(
            model.latents(len(seeds), first), seeds % model.num_classes if model.num_classes else None
        )
        images = model.synthesize(styles)
        whole, fractional = rng.uniform(-LARGEST_SHIFT, LARGEST_SHIFT, (2, 2)) * size
        degrees = rng.uniform(-180, 180)
        gaps = (
            shift_gap(images, model.synthesize(styles, shift=whole.round()), whole.round()),
            shift_gap(images, model.synthesize(styles, shift=fractional), fractional),
            rotation_gap(images, model.synthesize(styles, rotation=degrees), degrees),
        )
        totals += [(np.square(gap, dtype="float64").sum(), gap.size) for gap in gaps]
    return Equivariance(*(10 * math.log10(4 * pixels / max(error, 1e-300)) for error, pixels in totals))


def shift_gap(images: np.ndarray, moved: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """`moved`, less `images` shifted (right, down) by Lanczos interpolation, wherever that reads no border."""
    for axis, distance in zip((2, 1), shift, strict=True):
        whole, side = math.floor(distance), images.shape[axis]
        lags = whole + (np.arange(1) if whole == distance else np.arange(1 - LOBES, 1 + LOBES))
        weights = np.sinc(lags - distance) * np.sinc((lags - distance) / LOBES)
        kept = np.arange(max(lags[-1], 0), side + min(lags[0], 0))
        images = np.average([images.take(kept - lag, axis) for lag in lags], axis=0, weights=weights)
        moved = moved.take(kept, axis)
    return moved - images


def rotation_gap(images: np.ndarray, turned: np.ndarray, degrees: float) -> np.ndarray:
    """`turned`, less `images` rotated anticlockwise. Both keep only the frequencies that both pixel grids can hold."""
    count, height, width, channels = images.shape
    angle = math.radians(degrees)
    fine = np.zeros((count, FINE * height, FINE * width, channels), "float32")
    fine[:, ::FINE, ::FINE] = images
    y, x = np.indices((height, width)) - (np.array([height, width])[:, None, None] - 1) / 2
    columns, rows = _turn(x, y, angle)
    inside = (np.abs(columns) < width / 2 - 2 * LOBES) & (np.abs(rows) < height / 2 - 2 * LOBES)
    inside &= (np.abs(x) < width / 2 - 2 * LOBES + 1) & (np.abs(y) < height / 2 - 2 * LOBES + 1)
    places = (FINE * (at[inside] + (side - 1) / 2) for at, side in ((rows, height), (columns, width)))
    rows, columns = (np.tile(place, (count, 1)).astype("float32") for place in places)
    expected = ops.convert_to_numpy(interpolate(_filtered(fine, _shared_band(-angle, FINE)), rows, columns))
    return _filtered(turned, _shared_band(angle, 1))[:, inside] - expected


def _turn(x: np.ndarray, y: np.ndarray, angle: float) -> tuple[np.ndarray, np.ndarray]:
    return x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)


def _shared_band(angle: float, rate: int) -> np.ndarray:
    """The ideal filter convolved with its rotated copy, under a window made the same way. Each phase sums to 1."""
    steps = np.fft.ifftshift(np.arange(-64 * rate, 64 * rate)) / rate

    def with_rotated_copy(profile: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        x, y = _turn(steps, steps[:, None], angle)
        return np.fft.irfft2(
            np.fft.rfft2(np.outer(profile(steps), profile(steps))) * np.fft.rfft2(profile(x) * profile(y))
        )

    kernel = with_rotated_copy(np.sinc) * with_rotated_copy(lambda x: np.sinc(x / LOBES) * (np.abs(x) < LOBES))
    offsets = np.arange(-2 * LOBES * rate, 2 * LOBES * rate)
    phases = kernel[np.ix_(offsets, offsets)].reshape(4 * LOBES, rate, 4 * LOBES, rate)
    return (phases / phases.sum(axis=(0, 2), keepdims=True)).reshape(len(offsets), -1)[1:, 1:]


def _filtered(images: np.ndarray, kernel: np.ndarray) -> np.ndarray:
    return np.stack([cv2.filter2D(image, -1, kernel).reshape(image.shape) for image in images])
