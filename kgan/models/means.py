import math
from collections.abc import Mapping
from types import SimpleNamespace

import keras
from keras.src.trainers.compile_utils import MetricsList


class Means:
    """The mean of each logged value, over the steps that logged it. The loss of a skipped update is left out.

    They are kept in Python, not in Keras metrics, because which terms a step logs depends on its phases.
    """

    def __init__(self) -> None:
        self.totals: dict[str, tuple[float, int]] = {}
        self.batches = 0

    @property
    def directions(self) -> keras.Metric:
        """Where `ModelCheckpoint` and `EarlyStopping` look to learn that a lower value is better."""
        return MetricsList([SimpleNamespace(name=name, _direction="down") for name in self.totals])

    def record(self, logs: Mapping[str, float]) -> None:
        self.batches += 1
        for name, value in logs.items():
            total, count = self.totals.get(name, (0.0, 0))
            self.totals[name] = (total + value, count + 1) if math.isfinite(value) else (total, count)

    def result(self) -> dict[str, float]:
        return {name: total / count if count else math.nan for name, (total, count) in sorted(self.totals.items())}
