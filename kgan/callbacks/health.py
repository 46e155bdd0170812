import math
import warnings
from typing import Any

import keras
import numpy as np

from kgan import losses
from kgan.errors import InputError
from kgan.metrics import diversity
from kgan.metrics.health import COLLAPSED_DIVERSITY, WARNINGS, WINNING_ACCURACY
from kgan.metrics.progress import StatusLine

SAMPLES = 64
FEW_SAMPLES = 16  # for translators and large images
LARGE_VALUES = 128 * 128 * 3


class Health(keras.callbacks.Callback):
    """Adds `diversity` to each epoch's logs, and warns of mode collapse and of a discriminator that has won.

    `mode_collapse` and `discriminator_won` are logged as 1 while they last. List it before callbacks that read them.

    Args:
        batch: Some real data, as `fit` takes it: examples, (examples, labels) or (sources, targets). It is needed
            only with a pipeline of your own.
        warm_up: The generator updates in which nothing is judged: a new generator's samples are all alike.
        patience: The generator updates that a fault must last for.
    """

    chief_only = True

    def __init__(self, batch: Any = None, warm_up: int = 500, patience: int = 300) -> None:
        super().__init__()
        self.batch = None if batch is None else tuple(map(np.asarray, batch if isinstance(batch, tuple) else (batch,)))
        self.warm_up, self.patience = warm_up, patience

    def on_train_begin(self, logs: Any = None) -> None:
        self.since: dict[str, int] = {}
        self.warned: set[str] = set()
        self.translates = hasattr(self.model, "translate")
        batches = self.model.training_data
        if self.batch is None and batches is None:
            raise InputError("with a pipeline of your own, give Health some real data: Health(next(iter(dataset)))")
        first = self.batch or batches[0]
        count = FEW_SAMPLES if self.translates or math.prod(first[0].shape[1:]) > LARGE_VALUES else SAMPLES
        parts = [first] if self.batch else [batches[i] for i in range(min(-(-count // len(first[0])), len(batches)))]
        self.real = tuple(np.concatenate(column)[:count] for column in zip(*parts, strict=True))

    def on_epoch_end(self, epoch: int, logs: Any = None) -> None:
        logs["diversity"] = self._diversity()
        # A Wasserstein critic is meant to keep the sides apart, and its gradient doesn't fade when it does.
        saturates = not isinstance(getattr(self.model, "loss", None), losses.Wasserstein)
        faults = {
            "mode_collapse": logs["diversity"] < COLLAPSED_DIVERSITY,
            "discriminator_won": saturates and logs.get("d_accuracy", 0) >= WINNING_ACCURACY,
        }
        updates = int(self.model.g_player.optimizer.iterations.numpy())
        for name, present in faults.items():
            if not present or updates < self.warm_up:
                self.since.pop(name, None)
                logs[name] = 0.0
                continue
            logs[name] = float(updates - self.since.setdefault(name, updates) >= self.patience)
            if logs[name] and name not in self.warned:
                self.warned.add(name)
                StatusLine().clear()
                warnings.warn(f"at {self.model.images_seen.numpy() / 1000:g} kimg, {WARNINGS[name]}", stacklevel=2)

    def _diversity(self) -> float:
        """Conditional samples have the real batch's labels, so that both sides hold the same classes."""
        if self.translates:
            real, fake = self.real[1], self.model.translate(self.real[0])
        else:
            real = self.real[0]
            labels = np.asarray(self.model.signature.cast_labels(self.real[1])) if len(self.real) > 1 else None
            fake = self.model.generate(len(real), seed=0, labels=labels)
        return (
            diversity(real=real, fake=fake)
            if len(real) > 1 and np.isfinite(fake).all() and np.isfinite(real).all()
            else math.nan
        )
