"""The GAN: a generator against a discriminator."""

import functools
from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan import losses
from kgan.backend import Tensor
from kgan.errors import InputError, require_positive
from kgan.losses import Critic, Loss, Penalty, WeightClipping
from kgan.models.generative import Generative
from kgan.models.judging import Judge
from kgan.models.player import Player, Terms
from kgan.models.steps import Batch
from kgan.schedules import CriticSteps, LinearDecay


@keras.saving.register_keras_serializable("kgan")
class GAN(Generative):
    """Alternating updates of a discriminator and a generator (Goodfellow et al., 2014), with any loss and penalties.

    Args:
        generator: Any Keras model from latents, or from [latents, labels], to examples.
        discriminator: Any Keras model from examples, or from [examples, labels], to logits. It may instead return
            a dictionary with "logits", and with "classes" for an auxiliary classifier (Odena et al., 2017).
        **kwargs: `num_classes`, `prior`, `average`, `seed` and the rest of `Generative`'s arguments.
    """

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
        decay: LinearDecay | None = None,
        run_eagerly: bool = False,
        jit_compile: bool | str = "auto",
    ) -> None:
        """Sets how the model trains.

        Args:
            g_optimizer: The generator's optimizer. The default is Adam at 2e-4 with a first beta of 0.5.
            d_optimizer: The discriminator's, with the same default.
            loss: A `kgan.losses.Loss`, or a name in `kgan.losses.LOSSES`.
            penalties: Any of `kgan.losses.Penalty`, `WeightClipping` and the names in `kgan.losses.PENALTIES`.
            d_steps: Discriminator updates, each on a new batch, for each generator update.
            g_batch_factor: How many times larger the generator's batch is than the discriminator's.
            feature_matching: The share, from 0 to 1, of the generator's loss that matches the discriminator's mean
                features instead of fooling it. Salimans et al. (2016) use 1.
            mismatch: The share of the discriminator's negatives that are real examples under the wrong condition.
                Reed et al. (2016) use 0.5.
            decay: A schedule that scales both learning rates.
            run_eagerly: Runs the step in Python, for debugging.
            jit_compile: Compiles the whole step with XLA. By default that is done on a single accelerator.
        """
        require_positive(g_batch_factor=g_batch_factor)
        self.judge.configure(feature_matching, mismatch)
        with self.placement():
            chosen = losses.get_penalties(penalties)
            self.loss = losses.get(loss)
            self.penalties = tuple(penalty for penalty in chosen if isinstance(penalty, Penalty))
            if len({penalty.name for penalty in self.penalties}) < len(self.penalties):
                raise InputError(f"each kind of penalty can be used once, got {list(self.penalties)}")
            self.d_steps = d_steps if isinstance(d_steps, CriticSteps) else CriticSteps(d_steps)
            self.g_batch_factor = g_batch_factor
            self.g_player.compile(g_optimizer or keras.optimizers.Adam(2e-4, 0.5))
            clipping = [penalty for penalty in chosen if isinstance(penalty, WeightClipping)]
            self.d_player.compile(d_optimizer or keras.optimizers.Adam(2e-4, 0.5), clipping)
            state = [variable for penalty in self.penalties for variable in penalty.variables]
            self.compile_players(state, decay, run_eagerly, jit_compile)

    @property
    def g_optimizer(self) -> keras.optimizers.Optimizer:
        return self.g_player.optimizer

    @property
    def d_optimizer(self) -> keras.optimizers.Optimizer:
        return self.d_player.optimizer

    def phases(self, step: int, images_seen: int, everything: bool = False) -> set[str]:
        due = {penalty.name for penalty in self.penalties if everything or step % penalty.every == 0}
        return due | {"generator"} if everything or self.d_steps.generator_is_due(step, images_seen) else due

    def train_step(self, batch: Batch) -> Terms:
        real, labels = batch
        fake, update_generator = self.g_player.play(lambda: self.sample(real.shape[0], labels))
        logs = self.d_player.minimize(lambda: self.discriminator_terms(real, fake, labels))

        for penalty in self.penalties:
            if penalty.every > 1 and self.is_due(penalty.name):
                objective = functools.partial(self.penalty_terms, [penalty], self.judge.critic(labels), real, fake)
                logs |= self.d_player.minimize(objective, weight=penalty.every)

        if self.is_due("generator"):
            if self.g_batch_factor > 1:
                real = ops.concatenate([real] * self.g_batch_factor)
                labels = None if labels is None else ops.concatenate([labels] * self.g_batch_factor)
                _, update_generator = self.g_player.play(lambda: self.sample(real.shape[0], labels))
            logs |= update_generator(lambda fake: self.generator_terms(real, fake, labels))
        return logs

    def discriminator_terms(self, real: Tensor, fake: Tensor, labels: Tensor | None) -> Terms:
        """The named terms whose sum the discriminator minimises on every step."""
        critic = self.judge.critic(labels)
        # Penalties go first: the loss then reuses the forward passes that their gradients needed.
        terms = self.penalty_terms([penalty for penalty in self.penalties if penalty.every == 1], critic, real, fake)
        terms["d_loss"] = self.judge.discriminator_loss(self.loss, critic, real, fake, labels)
        self.log_scores(critic(real), critic(fake))
        return terms | self.judge.class_terms("d_classes", critic, real, labels)

    def generator_terms(self, real: Tensor, fake: Tensor, labels: Tensor | None) -> Terms:
        """The named terms whose sum the generator minimises."""
        critic = self.judge.critic(labels)
        terms = {"g_loss": self.judge.generator_loss(self.loss, critic, real, fake)}
        return terms | self.judge.class_terms("g_classes", critic, fake, labels)

    def penalty_terms(self, penalties: Sequence[Penalty], critic: Critic, real: Tensor, fake: Tensor) -> Terms:
        return {penalty.name: penalty(critic, real, fake, self.seed_generator) for penalty in penalties}

    def log_scores(self, real: Tensor, fake: Tensor) -> None:
        """Logs what follows from the discriminator's logits, so that `g_loss` is there on every step."""
        self.log(g_loss=self.loss.generator(fake, real))

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | {"discriminator": self.discriminator}

    def get_compile_config(self) -> dict[str, Any]:
        if not self.compiled:
            return {}
        return keras.saving.serialize_keras_object(
            {
                "g_optimizer": self.g_optimizer,
                "d_optimizer": self.d_optimizer,
                "loss": self.loss,
                "penalties": [*self.penalties, *self.d_player.constraints],
                "d_steps": self.d_steps,
                "g_batch_factor": self.g_batch_factor,
                "feature_matching": self.judge.feature_matching,
                "mismatch": self.judge.mismatch,
                "decay": self.decay,
                "jit_compile": self.jit_request,
            }
        )
