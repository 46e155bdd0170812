"""Schedules. They count images seen, so they mean the same at any batch size and after a resume."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.errors import InputError, require_positive
from kgan.settings import Settings


class Schedule(Settings):
    """A number that depends on the images seen."""

    def __call__(self, images_seen: Any) -> Any:
        raise NotImplementedError


def value_at(setting: float | Schedule, images_seen: Any) -> Any:
    return setting(images_seen) if isinstance(setting, Schedule) else setting


@keras.saving.register_keras_serializable("kgan")
class Cosine(Schedule):
    """Goes from `first` to `last` along half a cosine in `images` images, and stays there."""

    first: float
    last: float
    images: float

    def __post_init__(self) -> None:
        require_positive(images=self.images)

    def __call__(self, images_seen: Any) -> Any:
        progress = ops.minimum(ops.cast(images_seen, "float32") / self.images, 1.0)
        return self.last + (self.first - self.last) * (1 + ops.cos(math.pi * progress)) / 2


@keras.saving.register_keras_serializable("kgan")
class Piecewise(Schedule):
    """`values[0]`, and then `values[i + 1]` from `starts[i]` images on."""

    values: Sequence[float]
    starts: Sequence[float]

    def __call__(self, images_seen: Any) -> Any:
        reached = ops.cast(images_seen, "float32") >= np.array(self.starts, "float32")
        return ops.take(np.array(self.values, "float32"), ops.sum(ops.cast(reached, "int32")))


@keras.saving.register_keras_serializable("kgan")
class LinearDecay(Schedule):
    """A factor on the learning rates: 1 up to `start` images, falling to 0 at `end`."""

    end: float
    start: float = 0

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end:
            raise InputError(f"a decay needs 0 <= start < end, got start={self.start} and end={self.end}")

    def __call__(self, images_seen: Any) -> Any:
        return ops.clip((self.end - ops.cast(images_seen, "float32")) / (self.end - self.start), 0.0, 1.0)


@keras.saving.register_keras_serializable("kgan")
class Average(Settings):
    """How the generator's weights are averaged: exponentially, with a half-life in images.

    The half-life is at most `ramp` times the images seen, so that a young run forgets its random start.
    """

    half_life: float | Schedule = 500_000
    ramp: float | None = 0.05

    def __post_init__(self) -> None:
        half_life = 1 if isinstance(self.half_life, Schedule) else self.half_life
        require_positive(half_life=half_life, ramp=1 if self.ramp is None else self.ramp)

    def decay(self, images: Any, images_seen: Any) -> Any:
        """The share of the average that survives `images` more images."""
        half_life = ops.maximum(value_at(self.half_life, images_seen), 1e-8)
        if self.ramp is not None:
            half_life = ops.minimum(half_life, self.ramp * ops.cast(images_seen, "float32"))
        return ops.power(0.5, ops.cast(images, "float32") / half_life)


@keras.saving.register_keras_serializable("kgan")
class Growth(Settings):
    """From `first_stage`, in turn: `steady` images at one size, and `fading` images to bring in the next."""

    steady: float = 600_000
    fading: float = 600_000
    first_stage: int = 0

    def __post_init__(self) -> None:
        require_positive(steady=self.steady, fading=self.fading)

    def at(self, images_seen: int, last_stage: int) -> tuple[int, int, float]:
        """How many fades have begun or ended, the stage, and how far that is faded in."""
        first = min(self.first_stage, last_stage)
        done, into = divmod(images_seen, self.steady + self.fading)
        done = min(int(done), last_stage - first)
        if first + done == last_stage or into < self.steady:
            return 2 * done, first + done, 1.0
        return 2 * done + 1, first + done + 1, (into - self.steady) / self.fading


@keras.saving.register_keras_serializable("kgan")
class CriticSteps(Settings):
    """Discriminator updates for each generator update: `early_steps` for the first `early_images`, then `steps`."""

    steps: int = 1
    early_steps: int = 1
    early_images: float = 0

    def __post_init__(self) -> None:
        for steps in (self.steps, self.early_steps):
            if not isinstance(steps, int) or steps < 1:
                raise InputError(f"discriminator steps must be a whole number from 1, got {steps!r}")

    def generator_is_due(self, step: int, images_seen: int) -> bool:
        return (step + 1) % (self.early_steps if images_seen < self.early_images else self.steps) == 0
