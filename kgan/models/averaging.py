"""The averaged weights that a generator is previewed, scored and exported with."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from kgan import backend
from kgan.backend import Scope, Tensor
from kgan.errors import InputError
from kgan.models.network_tools import layers_of
from kgan.schedules import Average

STATISTICS_EVERY = 4  # steps between refreshes of the batch-norm statistics
STATISTICS_SPEED = 4  # how many times faster than the weights they forget


class AveragedWeights:
    """A second set of values for a network's weights. The network itself is never copied, so it can be any model.

    Trainable weights are averaged. Batch-norm statistics are measured on the averaged network, since those of the
    live one describe other weights. Remaining state is the live network's.
    """

    def __init__(self, model: Any, network: keras.Model, schedule: Average) -> None:
        self.model = model
        self.schedule = schedule
        self._blended = backend.fused(_blended)
        self.norms = [layer for layer in layers_of(network) if isinstance(layer, keras.layers.BatchNormalization)]
        own = {id(v) for norm in self.norms for v in norm.weights} | {id(v) for v in network.trainable_weights}
        own |= {id(v) for layer in layers_of(network) if not layer.trainable for v in layer.weights}  # it may thaw
        self.sources = [weight for weight in network.weights if id(weight) in own]
        self.copies = {id(v): model.add_state(f"average_{i}", v.numpy()) for i, v in enumerate(self.sources)}

    @property
    def statistics(self) -> list[keras.Variable]:
        return [self.copies[id(variable)] for variable, _ in self._live_statistics()]

    def values(self) -> list[tuple[keras.Variable, Tensor]]:
        """Each of the network's weights with its averaged value, as a `Scope` takes them."""
        # Until training starts they are the live ones, which may have been loaded since this was made.
        started = self.model.steps > 0
        return [(source, ops.where(started, self.copies[id(source)].value, source.value)) for source in self.sources]

    def reset(self) -> None:
        for source in self.sources:
            self.copies[id(source)].assign(source.numpy())

    def update(self, images: Tensor) -> None:
        """Moves towards the live weights, after a step that saw `images` images."""
        measured = {id(variable) for variable, _ in self._live_statistics()}
        averaged = [source for source in self.sources if source.trainable]
        decay = self.schedule.decay(images, self.model.images_seen.value)
        self._blend(averaged, [source.value for source in averaged], decay)
        for source in self.sources:
            if not source.trainable and id(source) not in measured:
                self.copies[id(source)].assign(source.value)

    def refresh_statistics(self, forward: Callable[[], Any], images: Tensor) -> None:
        """Measures the batch statistics in `forward`, a training-mode pass, with the averaged weights in place."""
        statistics = self._live_statistics()
        with Scope(self.values() + [(variable, ops.zeros(variable.shape)) for variable, _ in statistics]):
            forward()
            # From zero, one update leaves (1 - momentum) times the batch's statistic.
            measured = [variable.value / (1 - momentum) for variable, momentum in statistics]
        decay = self.schedule.decay(images * STATISTICS_EVERY * STATISTICS_SPEED, self.model.images_seen.value)
        decay = ops.where(self.model.steps > 1, decay, 0.0)
        self._blend([variable for variable, _ in statistics], measured, decay)

    def _live_statistics(self) -> list[tuple[keras.Variable, float]]:
        norms = [norm for norm in self.norms if norm.trainable]
        return [(variable, norm.momentum) for norm in norms for variable in (norm.moving_mean, norm.moving_variance)]

    def _blend(self, sources: list[keras.Variable], targets: list[Tensor], decay: Tensor) -> None:
        copies = [self.copies[id(source)] for source in sources]
        for copy, value in zip(copies, self._blended([c.value for c in copies], targets, decay), strict=True):
            copy.assign(value)


def averages_of(
    model: Any, networks: Sequence[keras.Model], average: Average | bool
) -> tuple[Average | bool, tuple[AveragedWeights, ...]]:
    """The schedule that a model's `average` argument stands for, and each network's weights under it."""
    if not isinstance(average, bool | Average):
        raise InputError(f"average must be True, False or a kgan.schedules.Average, got {average!r}")
    if average is False:
        return False, ()
    schedule = Average() if average is True else average
    return schedule, tuple(AveragedWeights(model, network, schedule) for network in networks)


def _blended(olds: list[Tensor], news: list[Tensor], decay: Tensor) -> list[Tensor]:
    return [new + decay * (old - new) for old, new in zip(olds, news, strict=True)]
