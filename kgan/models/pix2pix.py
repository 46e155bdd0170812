from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.losses import Critic
from kgan.models.direction import Direction
from kgan.models.player import Player, Terms
from kgan.models.steps import Batch
from kgan.models.translator import Translator, input_shape_of, require_weights


@keras.saving.register_keras_serializable("kgan")
class Pix2Pix(Translator):
    """Paired translation: an adversarial loss and the L1 distance to the target (Isola et al., 2017).

    Args:
        generator: Any Keras model from sources to targets in [-1, 1], of the same size or a multiple of it.
        discriminator: Any Keras model from a target and its source, stacked in that order, to logits.
        source_channels: Needed only if the generator declares no input.
        multiple: What a source's sides are padded to a multiple of. Needed only for a subclassed generator.
        **kwargs: `average`, `seed` and the rest of `Translator`'s arguments.
    """

    def __init__(
        self,
        generator: keras.Model,
        discriminator: keras.Model,
        source_channels: int | None = None,
        multiple: int | None = None,
        **kwargs: Any,
    ) -> None:
        forward = Direction.of(generator, source_channels, multiple)
        super().__init__([forward], **kwargs)
        self.size = input_shape_of(discriminator, forward.channels + forward.source_channels)[:2]
        self.discriminator = discriminator
        self.d_player = Player(self, "d", [discriminator])
        self.players = (self.g_player, self.d_player)

    def compile(self, *args: Any, l1_weight: float = 100.0, adversarial_weight: float = 1.0, **kwargs: Any) -> None:
        """Sets the weights of the generator's two terms. The other arguments are `Adversarial.compile`'s."""
        require_weights(l1_weight=l1_weight, adversarial_weight=adversarial_weight)
        self.l1_weight, self.adversarial_weight = l1_weight, adversarial_weight
        super().compile(*args, **kwargs)

    def train_step(self, batch: Batch) -> Terms:
        source, target = batch
        fake, update_generator = self.g_player.play(lambda: self.direction()(source, training=True))
        real_pair, fake_pair = _stacked(target, source), _stacked(fake, source)

        def discriminator_terms() -> Terms:
            critic = self.critic()
            terms = self.penalty_terms(critic, real_pair, fake_pair)
            self.observe(critic(real_pair), critic(fake_pair))
            return terms | {"d_loss": self.discriminator_loss(critic, real_pair, fake_pair)}

        def generator_terms(fake: Tensor) -> Terms:
            return {
                "g_loss": self.adversarial_weight
                * self.generator_loss(self.critic(), real_pair, _stacked(fake, source)),
                "l1": self.l1_weight * ops.mean(ops.abs(fake - target)),
            }

        logs = self.d_player.minimize(discriminator_terms)
        logs |= self.update_lazily(lambda lazy: self.penalty_terms(self.critic(), real_pair, fake_pair, lazy))
        return logs | update_generator(generator_terms)

    def critic(self) -> Critic:
        """Augmentation moves both halves of a pair alike, and recolours only the target."""
        channels = self.direction().channels
        return self.critic_of(lambda x: self.discriminator(x, training=True), channels - (channels in (2, 4)))

    def check_shapes(self, source: tuple[int, ...], target: tuple[int, ...]) -> None:
        forward = self.direction()
        made = (source[0] * forward.scale, source[1] * forward.scale, forward.channels)
        if target != made:
            raise InputError(f"the generator makes shape {made} from these sources, but the targets have {target}")
        if any(fixed not in (None, side) for fixed, side in zip(self.size, target, strict=False)):
            raise InputError(f"the discriminator takes size {tuple(self.size)}, but the targets have {target[:2]}")

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"discriminator": self.discriminator}

    def compile_arguments(self) -> dict[str, Any]:
        weights = {"l1_weight": self.l1_weight, "adversarial_weight": self.adversarial_weight}
        return super().compile_arguments() | weights


def _stacked(image: Tensor, source: Tensor) -> Tensor:
    if source.shape[1:3] != image.shape[1:3]:
        source = ops.image.resize(source, image.shape[1:3], "nearest")
    return ops.concatenate([image, source], axis=-1)
