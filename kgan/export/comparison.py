"""Running an export beside Keras."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from kgan.data.fidelity import psnr
from kgan.export.subject import Inputs, Subject

TOLERANCE = 1e-4  # of a float32 export
CHECKED_VALUES = 2**20  # of all the outputs that a rounded export's PSNR is measured on
TIMED_SECONDS = 0.1


class Comparison(NamedTuple):
    error: float
    channel_psnr: tuple[float, ...]
    latency: float


def compare(subject: Subject, run: Callable[..., np.ndarray], exact: bool) -> Comparison:
    """An `exact` export needs only a few inputs, of two shapes. Rounding errors take more to measure."""
    many = int(np.clip(CHECKED_VALUES // math.prod(side or 256 for side in subject.shape), 4, 128))
    probes = [subject.probes(count) for count in ((3, 1) if exact else (many,))]
    channels: Any = subject.shape[-1] if subject.output == "images" else 1
    found = np.concatenate([_in_batches(subject, run, inputs).reshape(-1, channels) for inputs in probes])
    expected = np.concatenate([subject.expected(inputs).reshape(-1, channels) for inputs in probes])
    span = 2.0 if subject.output == "images" else float(np.ptp(expected)) or 1.0
    by_channel = np.nan_to_num(psnr(found, expected, axis=(0,), span=span), nan=-np.inf, posinf=np.inf)
    return Comparison(largest_error(found, expected), tuple(by_channel.tolist()), _latency(subject, run))


def largest_error(found: np.ndarray, expected: np.ndarray) -> float:
    """The largest difference, relative to the output's scale where that is above 1."""
    difference = float(np.abs(found - expected).max() / max(np.abs(expected).max(), 1))
    return difference if np.isfinite(difference) else np.inf


def _in_batches(subject: Subject, run: Callable[..., np.ndarray], inputs: Inputs) -> np.ndarray:
    count = len(next(iter(inputs.values())))
    size = subject.batch_size or min(count, 4)
    batches = (np.minimum(np.arange(start, start + size), count - 1) for start in range(0, count, size))
    return np.concatenate([run(**{name: x[rows] for name, x in inputs.items()}) for rows in batches])[:count]


def _latency(subject: Subject, run: Callable[..., np.ndarray]) -> float:
    """Seconds for each example of the smallest batch, at best."""
    size = subject.batch_size or 1
    inputs = {name: x[:size] for name, x in subject.probes(max(size, 4)).items()}
    times: list[float] = []
    while len(times) < 2 or sum(times) < TIMED_SECONDS:
        start = time.perf_counter()
        run(**inputs)
        times.append(time.perf_counter() - start)
    return min(times) / size
