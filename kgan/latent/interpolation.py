"""Paths between codes."""

import numpy as np

from kgan.errors import InputError
from kgan.latent.codes import Codes

METHODS = ("linear", "spherical")
MOST_STEPS = 100_000


def lerp(start: np.ndarray, end: np.ndarray, fraction: np.ndarray | float) -> np.ndarray:
    return (1 - fraction) * start + fraction * end


def slerp(start: np.ndarray, end: np.ndarray, fraction: np.ndarray | float) -> np.ndarray:
    """Turns at a steady rate in the plane of two vectors, along the last axis (White, 2016).

    The straight line between two Gaussian latents dips to 0.7 of their length, where the generator saw none.
    """
    start, end = np.asarray(start, "float64"), np.asarray(end, "float64")
    lengths = np.linalg.norm(start, axis=-1, keepdims=True) * np.linalg.norm(end, axis=-1, keepdims=True)
    cosine = np.sum(start * end, axis=-1, keepdims=True) / np.maximum(lengths, 1e-30)
    in_line = (np.abs(cosine) > 1 - 1e-9) | (lengths == 0)  # these span no plane
    angle = np.arccos(np.where(in_line, 0, cosine))
    turned = (np.sin((1 - fraction) * angle) * start + np.sin(fraction * angle) * end) / np.sin(angle)
    return np.where(in_line, lerp(start, end, fraction), turned)


def interpolate(codes: Codes, steps: int = 8, method: str | None = None, loop: bool = False) -> Codes:
    """A path through the codes, which takes `steps` steps from each to the next.

    Args:
        codes: Two or more.
        steps: The path has `steps` codes for each leg, and then the last one.
        method: "linear" or "spherical". By default spherical in Z, and linear in W. Conditions always go straight.
        loop: Adds a leg back to the first code, and stops one step short of it.
    """
    method = method or METHODS[codes.space == "z"]
    if method not in METHODS:
        raise InputError(f"method must be {' or '.join(METHODS)}, got {method!r}")
    if len(codes) < 2 or steps < 1 or steps * len(codes) > MOST_STEPS:
        raise InputError(f"a path takes 2 or more codes and 1 to {MOST_STEPS:,} steps, got {len(codes)} and {steps}")
    legs, step = np.divmod(np.arange(steps * len(codes) if loop else steps * (len(codes) - 1) + 1), steps)
    ways = (slerp if method == "spherical" else lerp, lerp)
    return Codes(
        *(
            way(x[legs], x[(legs + 1) % len(x)], np.expand_dims(step / steps, tuple(range(1, x.ndim))))
            for way, x in zip(ways, codes.arrays, strict=False)
        )
    )
