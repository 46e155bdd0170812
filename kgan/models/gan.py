"""The GAN: a generator against a discriminator."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.errors import require_positive
from kgan.losses import Critic, Loss, Penalty, WeightClipping
from kgan.models.adversarial import Adversarial
from kgan.models.generative import Generative
from kgan.models.judging import Judge
from kgan.models.player import Player, Terms
from kgan.models.steps import Batch
from kgan.schedules import CriticSteps


@keras.saving.register_keras_serializable("kgan")
class GAN(Generative, Adversarial):
    """Alternating updates of a discriminator and a generator (Goodfellow et al., 2014), with any loss and penalties.

    Args:
        generator: Any Keras model from latents, or from [latents, labels], to examples.
        discriminator: Any Keras model from examples, or from [examples, labels], to logits. It may instead return
            a dictionary with "logits", and with "classes" for an auxiliary classifier (Odena et al., 2017).
        **kwargs: `num_classes`, `prior`, `average`, `seed` and the rest of `Generative`'s arguments.
    """

    classifies_fakes = False  # whether an auxiliary classifier learns from fakes too

    def __init__(self, generator: keras.Model, discriminator: keras.Model, **kwargs: Any) -> None:
        super().__init__(generator, **kwargs)
        self.judge = Judge(discriminator, self.signature)
        self.discriminator = discriminator
        self.d_player = Player(self, "d", [discriminator])
        self.players = (self.g_player, self.d_player)

    def compile(
        self,
        g_optimizer: Any = None,
        d_optimizer: Any = None,
        loss: str | Loss = "non_saturating",
        penalties: str | Sequence[str | Penalty | WeightClipping] = (),
        d_steps: int | CriticSteps = 1,
        g_batch_factor: int = 1,
        feature_matching: float = 0.0,
        mismatch: float = 0.0,
        fresh_latents: bool = False,
        **kwargs: Any,
    ) -> None:
        """Sets how the model trains. `Adversarial.compile` has the first four arguments, `augment` and the rest.

        Args:
            d_steps: Discriminator updates, each on a new batch, for each generator update.
            g_batch_factor: How many times larger the generator's batch is than the discriminator's.
            feature_matching: The share, from 0 to 1, of the generator's loss that matches the discriminator's mean
                features instead of fooling it. Salimans et al. (2016) use 1.
            mismatch: The share of the discriminator's negatives that are real examples under the wrong condition.
                Reed et al. (2016) use 0.5.
            fresh_latents: Whether the generator learns from new fakes, and not from those the discriminator just saw.
                A `StyleGAN` always does.
        """
        require_positive(g_batch_factor=g_batch_factor)
        self.judge.configure(feature_matching, mismatch)
        self.d_steps = d_steps if isinstance(d_steps, CriticSteps) else CriticSteps(d_steps)
        self.g_batch_factor = g_batch_factor
        self.fresh_latents = fresh_latents
        super().compile(g_optimizer, d_optimizer, loss, penalties, **kwargs)

    def phases(self, step: int, images_seen: int, everything: bool = False) -> set[str]:
        due = super().phases(step, images_seen, everything)
        return due | {"generator"} if everything or self.d_steps.generator_is_due(step, images_seen) else due

    def train_step(self, batch: Batch) -> Terms:
        real, labels = batch
        fake, update_generator = self.play_generator(real, labels)
        logs = self.d_player.minimize(lambda: self.discriminator_terms(real, fake, labels))
        logs |= self.update_lazily(lambda penalties: self.penalty_terms(self.critic(labels), real, fake, penalties))
        if not self.is_due("generator"):
            return logs
        if self.fresh_latents or self.g_batch_factor > 1:
            _, update_generator = self.play_generator(real, labels, self.g_batch_factor)
        return logs | update_generator()

    def play_generator(
        self, real: Tensor, labels: Tensor | None, factor: int = 1
    ) -> tuple[Tensor, Callable[[], Terms]]:
        """Makes `factor` fakes for each real example. Returns them, and the generator's update, to call later."""
        if factor > 1:
            real = ops.concatenate([real] * factor)
            labels = None if labels is None else ops.concatenate([labels] * factor)
        fake, update = self.g_player.play(lambda: self.sample(real.shape[0], labels))
        return fake, lambda: update(lambda fake: self.generator_terms(real, fake, labels))

    def critic(self, labels: Tensor | None) -> Critic:
        """The discriminator under these labels. Make a new one after each change of its weights."""
        return self.critic_of(lambda x: self.judge.score(x, labels))

    def discriminator_terms(self, real: Tensor, fake: Tensor, labels: Tensor | None) -> Terms:
        """The named terms whose sum the discriminator minimises on every step."""
        critic = self.critic(labels)
        terms = self.penalty_terms(critic, real, fake)
        terms["d_loss"] = self.judge.discriminator_loss(self.loss, critic, real, fake, labels, self.critic)
        self.observe(critic(real), critic(fake))
        if self.classifies_fakes:
            terms |= self.judge.class_terms("d_fake_classes", critic, fake, labels)
        return terms | self.judge.class_terms("d_classes", critic, real, labels)

    def generator_terms(self, real: Tensor, fake: Tensor, labels: Tensor | None) -> Terms:
        """The named terms whose sum the generator minimises."""
        critic = self.critic(labels)
        terms = {"g_loss": self.judge.generator_loss(self.loss, critic, real, fake)}
        return terms | self.judge.class_terms("g_classes", critic, fake, labels)

    def observe(self, real: Tensor, fake: Tensor) -> None:
        super().observe(real, fake)
        self.log(g_loss=self.loss.generator(fake, real))  # so that it is there on steps with no generator update

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"discriminator": self.discriminator}

    def compile_arguments(self) -> dict[str, Any]:
        return super().compile_arguments() | {
            "d_steps": self.d_steps,
            "g_batch_factor": self.g_batch_factor,
            "feature_matching": self.judge.feature_matching,
            "fresh_latents": self.fresh_latents,
            "mismatch": self.judge.mismatch,
        }
