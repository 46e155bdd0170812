from typing import Any

import keras
from keras import ops

from kgan.backend import Scope, Tensor
from kgan.errors import InputError
from kgan.models.gan import GAN
from kgan.models.player import Terms


@keras.saving.register_keras_serializable("kgan")
class UnrolledGAN(GAN):
    """A generator that plays against the discriminator as it would be after more updates (Metz et al., 2017).

    Its gradient passes through those `unroll_steps` updates, optimizer included. They are then forgotten. With a
    zero-sum loss, as in the paper, it maximises the whole of that discriminator's loss.
    """

    def __init__(
        self, generator: keras.Model, discriminator: keras.Model, unroll_steps: int = 5, **kwargs: Any
    ) -> None:
        super().__init__(generator, discriminator, **kwargs)
        if not isinstance(unroll_steps, int) or unroll_steps < 0:
            raise InputError(f"unroll_steps must be a whole number from 0, got {unroll_steps!r}")
        self.unroll_steps = unroll_steps

    def generator_terms(self, real: Tensor, fake: Tensor, labels: Tensor | None) -> Terms:
        with Scope():
            for _ in range(self.unroll_steps):
                self.d_player.rehearse(lambda: self.discriminator_terms(real, fake, labels))
            terms = super().generator_terms(real, fake, labels)
            if self.loss.zero_sum:
                # Through those updates the fakes reach the real examples' term too, so it can't be left out.
                real_logits = self.critic(labels)(real)
                terms["g_real"] = -self.loss.discriminator(real_logits, ops.zeros_like(real_logits))
            return terms

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"unroll_steps": self.unroll_steps}
