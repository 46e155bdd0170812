import time
from typing import Any

import keras


class Periodic(keras.callbacks.Callback):
    """Calls `act` every so many seconds of training, and when training ends. Of several workers, the chief does."""

    chief_only = True

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.seconds = seconds
        self.logs: dict[str, float] = {}

    def act(self) -> None:
        raise NotImplementedError

    def on_train_begin(self, logs: Any = None) -> None:
        self.last = time.monotonic()

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.logs = logs
        if time.monotonic() - self.last >= self.seconds:
            self.act()
            self.last = time.monotonic()

    def on_train_end(self, logs: Any = None) -> None:
        self.act()
