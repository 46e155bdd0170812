"""Turning what users give to `fit` into batches that follow the model's step."""

from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import keras
import numpy as np

from kgan.batches import Batch, Batches
from kgan.errors import InputError


class Feed(keras.utils.PyDataset):
    """Serves the batch for a step, and makes the next one meanwhile.

    The engine asks for batches by step, so the data is in the right place whatever restored the model's state. Keras
    is given this object as an endless dataset, which it never reads beyond a look at the shapes.
    """

    num_batches = None

    def __init__(self, batches: Batches) -> None:
        super().__init__()
        self.batches = batches
        self.worker = ThreadPoolExecutor(1)
        self.next: dict[tuple[int, int], Future[Batch]] = {}

    def __getitem__(self, index: int) -> Batch:
        return self.batches[0]

    def at_step(self, step: int, seed: int) -> Batch:
        ready = self.next.get((step, seed))
        batch = ready.result() if ready else self.batches.at_step(step, seed)
        self.next = {(step + 1, seed): self.worker.submit(self.batches.at_step, step + 1, seed)}
        return batch


def as_columns(x: Any, y: Any) -> list[np.ndarray] | None:
    """The arrays among `fit`'s first two arguments, or None if `x` is a pipeline."""
    if x is None:
        raise InputError("there is no data: pass arrays, a tf.data.Dataset or kgan.data.images(...)")
    if isinstance(x, str) or hasattr(x, "__fspath__"):
        raise InputError(f"a model takes data, not a path: pass kgan.data.images({str(x)!r})")
    parts = list(x) if isinstance(x, tuple | list) and len(x) <= 2 and y is None else [x] if y is None else [x, y]
    if not all(hasattr(part, "__array__") or isinstance(part, list) for part in parts):
        return None
    return [np.asarray(part) for part in parts]


def split_off(columns: list[np.ndarray], fraction: float) -> tuple[list[np.ndarray], tuple[np.ndarray, ...]]:
    """Holds out the last `fraction` of the examples, as Keras's `validation_split` does."""
    cut = int(len(columns[0]) * (1 - fraction))
    if not 0 < cut < len(columns[0]):
        raise InputError(f"validation_split={fraction} leaves one side of {len(columns[0])} examples empty")
    return [column[:cut] for column in columns], tuple(column[cut:] for column in columns)
