"""The adversarial losses, as functions of the discriminator's logits."""

from typing import ClassVar

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.settings import Settings

register = keras.saving.register_keras_serializable("kgan")


class Loss(Settings):
    """A pair of objectives. Subclasses write `d_terms` and `g_terms`; their annotated fields are saved with a model.

    Set `needs_real` if `g_terms` reads the real logits: otherwise they aren't computed for it, and it gets `None`.
    Set `zero_sum` if the generator's loss is the discriminator's negated, less the terms that it can't affect.
    Set `boundary` if one fixed logit parts real from fake.
    """

    needs_real: ClassVar[bool] = False
    zero_sum: ClassVar[bool] = False
    boundary: ClassVar[float | None] = None

    def discriminator(self, real: Tensor, fake: Tensor) -> Tensor:
        """The scalar that the discriminator minimises, in float32."""
        return ops.mean(self.d_terms(ops.cast(real, "float32"), ops.cast(fake, "float32")))

    def generator(self, fake: Tensor, real: Tensor | None = None) -> Tensor:
        """The scalar that the generator minimises, in float32."""
        if real is None and self.needs_real:
            raise InputError(f"{type(self).__name__} compares with real logits: call generator(fake, real)")
        return ops.mean(self.g_terms(ops.cast(fake, "float32"), None if real is None else ops.cast(real, "float32")))

    def threshold(self, real: Tensor, fake: Tensor) -> Tensor:
        """The logit above which an example counts as judged real: `boundary`, or else the sides' midpoint."""
        return (ops.mean(real) + ops.mean(fake)) / 2 if self.boundary is None else self.boundary

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        """The discriminator's loss, as a scalar or as terms to be averaged."""
        raise NotImplementedError

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        """The generator's loss, as a scalar or as terms to be averaged."""
        raise NotImplementedError


@register
class Minimax(Loss):
    """The original game (Goodfellow et al., 2014).

    `label_smoothing` is one-sided (Salimans et al., 2016): the target for real data is 1 - `label_smoothing`.
    """

    label_smoothing: float = 0.0

    zero_sum = True
    boundary = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.label_smoothing < 1:
            raise InputError(f"label_smoothing must be in [0, 1), got {self.label_smoothing}")

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.mean(ops.softplus(-real) + self.label_smoothing * real) + ops.mean(ops.softplus(fake))

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return -ops.softplus(fake)


@register
class NonSaturating(Minimax):
    """The same discriminator, and a generator that maximises log D(G(z)) (Goodfellow et al., 2014)."""

    zero_sum = False

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return ops.softplus(-fake)


@register
class LeastSquares(Loss):
    """Regression to a target for each side (Mao et al., 2017). The generator's loss has no factor 1/2."""

    real_target: float = 1.0
    fake_target: float = 0.0

    def threshold(self, real: Tensor, fake: Tensor) -> Tensor:
        return (self.real_target + self.fake_target) / 2

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return (ops.mean(ops.square(real - self.real_target)) + ops.mean(ops.square(fake - self.fake_target))) / 2

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return ops.square(fake - self.real_target)


@register
class Wasserstein(Loss):
    """The critic's gap in mean score (Arjovsky et al., 2017). The critic's slope must be bounded."""

    zero_sum = True

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.mean(fake) - ops.mean(real)

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return -fake


@register
class Hinge(Loss):
    """A margin of 1 on each side (Lim and Ye, 2017)."""

    boundary = 0.0

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.mean(ops.relu(1 - real)) + ops.mean(ops.relu(1 + fake))

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return -fake


@register
class Relativistic(Loss):
    """Each real example against the fake that it is paired with (Jolicoeur-Martineau, 2019)."""

    needs_real = True

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.softplus(fake - real)

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        return self.d_terms(real=fake, fake=real)


@register
class RelativisticAverage(Relativistic):
    """Each example against the mean logit of the other side (Jolicoeur-Martineau, 2019)."""

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        return ops.mean(ops.softplus(ops.mean(fake) - real)) + ops.mean(ops.softplus(fake - ops.mean(real)))


def feature_matching(*, real: Tensor, fake: Tensor) -> Tensor:
    """The mean squared gap between the two batches' mean features (Salimans et al., 2016)."""
    real, fake = (ops.mean(ops.cast(features, "float32"), axis=0) for features in (real, fake))
    return ops.mean(ops.square(real - fake))
