from pathlib import Path
from typing import Any

import numpy as np

from kgan import files
from kgan.callbacks.periodic import Periodic
from kgan.callbacks.thinning import numbered_path, thin
from kgan.errors import DivergenceError, InputError

EARLIER = "checkpoints"


class Checkpoint(Periodic):
    """Saves the whole model, which is the whole run, every `seconds` and at the end.

    While updates are being skipped it waits, so that a run which diverges leaves its last good state.

    Args:
        path: A `.keras` file.
        seconds: The time between saves.
        keep: How many earlier saves stay in `checkpoints/` beside it: the previous one, and some from long before.
    """

    def __init__(self, path: files.PathLike, seconds: float = 60, keep: int = 0) -> None:
        super().__init__(seconds)
        if not str(path).endswith(".keras"):
            raise InputError(f"a checkpoint's name must end in .keras, got {path}")
        if not isinstance(keep, int) or keep < 0:
            raise InputError(f"the number of checkpoints to keep must be a whole number from 0, got {keep!r}")
        self.path, self.keep = path, keep

    def on_train_begin(self, logs: Any = None) -> None:
        super().on_train_begin(logs)
        self.saved_at = int(self.model.images_seen.numpy())

    def act(self) -> None:
        if not self.model.failing:
            self._save()

    def on_train_end(self, logs: Any = None) -> None:
        if not all(np.isfinite(weight.numpy()).all() for weight in self.model.weights):
            raise DivergenceError(f"some weights are NaN or infinite, so {self.path} was left as it was")
        self._save()

    def _save(self) -> None:
        path, seen = Path(self.path), int(self.model.images_seen.numpy())
        if self.keep and seen != self.saved_at and path.exists():
            earlier = path.parent / EARLIER
            earlier.mkdir(exist_ok=True)
            with files.atomic(path) as draft:
                self.model.save(draft)
                path.replace(numbered_path(earlier, self.saved_at, ".keras"))
            thin(earlier, ".keras", self.keep)
        else:
            self.model.save(self.path)
        self.saved_at = seen
