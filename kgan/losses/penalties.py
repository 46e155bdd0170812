"""Terms added to the discriminator's loss to keep it smooth."""

import dataclasses
from collections.abc import Callable

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError, require_positive
from kgan.losses.adversarial import register
from kgan.losses.critic import Critic
from kgan.schedules import Schedule
from kgan.settings import Settings


class Penalty(Settings):
    """Subclasses write `measure`. Any `keras.Variable` attribute is state that is saved with the model.

    With `every` above 1 the penalty is lazy (Karras et al., 2020): it gets an update of its own on every so many
    steps, with that many times the weight. A model multiplies it by `schedule`, if it has one, and makes no lazy
    update while that is 0.
    """

    every: int = dataclasses.field(default=1, kw_only=True)
    schedule: Schedule | None = dataclasses.field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.every, int) or self.every < 1:
            raise InputError(f"every must be a whole number from 1, got {self.every!r}")

    def is_due(self, step: int, images_seen: int) -> bool:
        if self.every == 1:
            return True
        return step % self.every == 0 and (self.schedule is None or float(self.schedule(images_seen)) != 0)

    def __call__(
        self,
        critic: Callable[[Tensor], Tensor],
        real: Tensor,
        fake: Tensor,
        seed: keras.random.SeedGenerator | int | None = None,
    ) -> Tensor:
        """The weighted penalty, a float32 scalar. `critic` is any function from a batch to logits."""
        return self.measure(critic if isinstance(critic, Critic) else Critic(critic), real, fake, seed)

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        raise NotImplementedError


@register
class GradientPenalty(Penalty):
    """Holds the slope at `target` between real and fake examples (Gulrajani et al., 2017), or only below it."""

    weight: float = 10.0
    target: float = 1.0
    one_sided: bool = False

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        real, fake = ops.cast(real, "float32"), ops.cast(fake, "float32")
        share = keras.random.uniform((ops.shape(real)[0],) + (1,) * (ops.ndim(real) - 1), dtype="float32", seed=seed)
        # Without the small constant, the root's gradient is NaN wherever the critic is flat.
        excess = ops.sqrt(critic.squared_slope(real + share * (fake - real)) + 1e-10) - self.target
        return self.weight * ops.mean(ops.square(ops.relu(excess) if self.one_sided else excess))


@register
class R1(Penalty):
    """`gamma` / 2 times the squared slope at real examples (Mescheder et al., 2018)."""

    gamma: float = 10.0

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        return self.gamma / 2 * ops.mean(critic.squared_slope(real))


@register
class R2(R1):
    """`gamma` / 2 times the squared slope at fake examples (Mescheder et al., 2018)."""

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        return super().measure(critic, fake, real, seed)


@register
class Drift(Penalty):
    """Keeps the real scores near zero (Karras et al., 2018)."""

    weight: float = 0.001

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        return self.weight * ops.mean(ops.square(critic(real)))


@register
class LeCam(Penalty):
    """Pulls each side's scores towards the other side's running mean (Tseng et al., 2021).

    As in the authors' code, the means move first, and only real scores above the fake mean and fake scores below
    the real mean count.
    """

    weight: float = 0.3
    decay: float = 0.99

    name = "lecam"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.anchors = keras.Variable("zeros", shape=(2,), dtype="float32", trainable=False, name="lecam_anchors")

    def measure(self, critic: Critic, real: Tensor, fake: Tensor, seed: keras.random.SeedGenerator) -> Tensor:
        real, fake = critic(real), critic(fake)
        means = ops.stop_gradient(ops.stack([ops.mean(real), ops.mean(fake)]))
        anchors = self.decay * self.anchors + (1 - self.decay) * means
        self.anchors.assign(anchors)
        above, below = ops.relu(real - anchors[1]), ops.relu(anchors[0] - fake)
        return self.weight * (ops.mean(ops.square(above)) + ops.mean(ops.square(below)))


@register
class WeightClipping(Settings):
    """Clips every weight of the discriminator after each update (Arjovsky et al., 2017). List it as a penalty."""

    bound: float = 0.01

    def __post_init__(self) -> None:
        require_positive(bound=self.bound)

    def __call__(self, weight: Tensor) -> Tensor:
        return ops.clip(weight, -self.bound, self.bound)
