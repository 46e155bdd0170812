from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor


class Chance:
    """Random numbers for each image of a batch, as columns. All come from two draws, which keeps the graph small."""

    def __init__(self, count: Any, seed: Any, most: int = 32) -> None:
        seed = seed if isinstance(seed, keras.random.SeedGenerator) else keras.random.SeedGenerator(seed)
        self._uniform = iter(ops.unstack(keras.random.uniform((most, count), dtype="float32", seed=seed), most))
        self._normal = iter(ops.unstack(keras.random.normal((most, count), dtype="float32", seed=seed), most))

    def uniform(self, low: float = 0.0, high: float = 1.0) -> Tensor:
        return low + (high - low) * next(self._uniform)

    def normal(self, deviation: float) -> Tensor:
        return deviation * next(self._normal)

    def integer(self, below: int) -> Tensor:
        return ops.floor(self.uniform(0, below))

    def coin(self, probability: Any) -> Tensor:
        """1 with that probability, and otherwise 0."""
        return ops.cast(self.uniform() < probability, "float32")
