"""What every score asks of its feature arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kgan.errors import InputError

TILE = 2048  # rows at a time: a product of two such runs near full speed and takes 16 MB


def checked(least: int, **named: Any) -> list[np.ndarray]:
    """Finite (samples, features) arrays of one width, with `least` rows or more, in float32 or better."""
    arrays = {name: np.asarray(array) for name, array in named.items()}
    if any(a.ndim != 2 or not a.shape[1] for a in arrays.values()) or len({a.shape[1] for a in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"expected (samples, features) arrays of equal width, got {shapes}")
    dtype = "float32" if all(array.itemsize <= 4 for array in arrays.values()) else "float64"
    for name, array in arrays.items():
        if len(array) < least:
            raise InputError(f"this score needs at least {least} samples on each side, but {name} has {len(array)}")
        if not all(np.isfinite(array[rows]).all() for rows in spans(len(array))):
            raise InputError(f"the features of {name} hold NaN or infinity")
    return [array.astype(dtype, copy=False) for array in arrays.values()]


def spans(count: int, size: int | None = None) -> Iterator[slice]:
    size = size or TILE
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def subset(total: int, count: int, seed: int = 0) -> np.ndarray:
    """Up to `count` rows, in their order. They are chosen at random, since sets are often sorted by class."""
    return np.sort(np.random.default_rng([seed, 1]).permutation(total)[:count])
