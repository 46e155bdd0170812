"""Keeping the workers of one `fit` together, whatever its callbacks do on each."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np

STOCK_WRITERS = (
    keras.callbacks.BackupAndRestore,
    keras.callbacks.CSVLogger,
    keras.callbacks.ModelCheckpoint,
    keras.callbacks.TensorBoard,
)


def callbacks_for(devices: Any, callbacks: Any) -> Any:
    """This worker's callbacks. Keras's own that write, and any whose `chief_only` is true, run on the chief alone."""
    if devices.workers == 1:
        return callbacks
    listed = getattr(callbacks, "callbacks", None) or keras.tree.flatten(callbacks or [])
    kept = [c for c in listed if devices.is_chief or not getattr(c, "chief_only", isinstance(c, STOCK_WRITERS))]
    return [*kept, Lockstep()]


class Lockstep(keras.callbacks.Callback):
    """Starts every worker from the chief's state, and stops them all at the same step if any of them wants to stop."""

    def on_train_begin(self, logs: Any = None) -> None:
        self.devices, self.stopping = self.model.devices, False
        self.model._initial_epoch = self.devices.decided(lambda: self.model._initial_epoch)  # BackupAndRestore's
        self._copy_from_chief(self.model.state_variables())

    def on_train_batch_end(self, batch: int, logs: Any = None) -> None:
        self.stopping |= self.model.stop_training
        self.model.stop_training = False
        if not self.model.steps_ahead:
            self._agree()

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        self.stopping |= self.model.stop_training
        self._agree()
        # A callback may have set them by a score that only the chief has.
        rates = [player.optimizer._learning_rate for player in self.model.players]
        self._copy_from_chief([rate for rate in rates if isinstance(rate, keras.Variable)])

    def on_train_end(self, logs: Any = None) -> None:
        self._agree()  # nobody leaves before the chief has saved

    def _agree(self) -> None:
        votes = self.devices.total([self.stopping, self.model.interrupted])
        self.model.stop_training, self.model.interrupted = map(bool, votes)

    def _copy_from_chief(self, variables: Sequence[keras.Variable]) -> None:
        values = [np.asarray(variable.numpy()) for variable in variables]
        content, start = self.devices.broadcast(b"".join(value.tobytes() for value in values)), 0
        for variable, value in zip(variables, values, strict=True):
            if not self.devices.is_chief:
                variable.assign(np.frombuffer(content, value.dtype, value.size, start).reshape(value.shape))
            start += value.nbytes
