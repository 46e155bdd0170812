"""Batches whose order is a function of the step, so that a resumed run sees what an unbroken one would."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

from kgan.errors import InputError, require_positive

Batch = tuple[np.ndarray, ...]


class Batches(keras.utils.PyDataset):
    """Full batches of examples, shuffled anew for each epoch.

    Args:
        columns: Equally long arrays, such as (images, labels), or anything that an index array can be applied to.
        batch_size: Examples in a batch. An epoch leaves out the few that don't fill its last batch.
        shuffle: Whether to shuffle.
        seed: Chooses the order. `fit` mixes the model's own seed into it.
        class_names: The name of each label, which `fit` hands to the model.
    """

    def __init__(
        self,
        columns: Sequence[Any],
        batch_size: int,
        shuffle: bool = True,
        seed: int = 0,
        class_names: Sequence[str] = (),
    ) -> None:
        super().__init__()
        require_positive(batch_size=batch_size)
        self.size = len(columns[0])
        if any(len(column) != self.size for column in columns):
            raise InputError(f"there are {self.size} examples but {len(columns[-1])} labels: give one label for each")
        if self.size < batch_size:
            raise InputError(f"{self.size} examples don't fill one batch of {batch_size}: lower the batch size")
        self.columns = tuple(columns)
        self.batch_size = batch_size
        self.shuffle = shuffle
        self.seed = seed
        self.class_names = tuple(class_names)
        self._latest_order: tuple[tuple[int, int] | None, np.ndarray] = (None, np.arange(self.size))

    def __len__(self) -> int:
        return self.size // self.batch_size

    def __getitem__(self, index: int) -> Batch:
        if index >= len(self):
            raise IndexError(index)
        return self.at_step(index)

    def at_step(self, step: int, run_seed: int = 0) -> Batch:
        """The batch for a step counted across epochs."""
        epoch, index = divmod(step, len(self))
        key, order = self._latest_order
        if self.shuffle and key != (run_seed, epoch):
            order = np.random.default_rng([self.seed, run_seed, epoch]).permutation(self.size)
            self._latest_order = ((run_seed, epoch), order)
        rows = order[index * self.batch_size : (index + 1) * self.batch_size]
        return tuple(column[rows] for column in self.columns)
