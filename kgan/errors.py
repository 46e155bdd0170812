"""The failures that a user can mend. The command prints these as one line, with no traceback."""

import numpy as np

SEEDS = 2**31
RANGE_TOLERANCE = 1e-3


class InputError(ValueError):
    """Data, a path or a setting can't be used. The message names the cause and the remedy."""


class DivergenceError(RuntimeError):
    """Training has stopped because its numbers are not finite. No checkpoint holds them."""


class ExportError(RuntimeError):
    """An exported model failed its check against Keras. Nothing was left on disk."""


def require_positive(**values: float) -> None:
    """Raises `InputError` for the first value that is not a number above zero."""
    for name, value in values.items():
        if isinstance(value, str | bool | None) or not value > 0:
            raise InputError(f"{name} must be a positive number, got {value!r}")


def require_seeds(first: int, count: int = 1) -> None:
    if not 0 <= first <= SEEDS - count:
        raise InputError(f"seeds must lie from 0 to {SEEDS - 1}, got {first if first < 0 else first + count - 1}")


def require_image_range(images: np.ndarray) -> float:
    """Raises `InputError` unless all values but NaN lie in [-1, 1]. Returns the lowest."""
    low, high = float(np.fmin.reduce(images, axis=None)), float(np.fmax.reduce(images, axis=None))
    if low < -1 - RANGE_TOLERANCE or high > 1 + RANGE_TOLERANCE:
        raise InputError(f"images must lie in [-1, 1], but these span [{low:g}, {high:g}]: for bytes, x / 127.5 - 1")
    return low
