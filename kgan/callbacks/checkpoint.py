from typing import Any

import numpy as np

from kgan.callbacks.periodic import Periodic
from kgan.errors import DivergenceError, InputError
from kgan.files import PathLike


class Checkpoint(Periodic):
    """Saves the whole model, which is the whole run, every `seconds` and at the end.

    While updates are being skipped it waits, so that a run which diverges leaves its last good state.
    """

    def __init__(self, path: PathLike, seconds: float = 60) -> None:
        super().__init__(seconds)
        if not str(path).endswith(".keras"):
            raise InputError(f"a checkpoint's name must end in .keras, got {path}")
        self.path = path

    def act(self) -> None:
        if not self.model.failing:
            self.model.save(self.path)

    def on_train_end(self, logs: Any = None) -> None:
        if not all(np.isfinite(weight.numpy()).all() for weight in self.model.weights):
            raise DivergenceError(f"some weights are NaN or infinite, so {self.path} was left as it was")
        self.model.save(self.path)
