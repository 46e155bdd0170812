"""Putting a discriminator to work under each kind of conditioning."""

from collections.abc import Callable
from typing import Any

import keras
from keras import ops

from kgan import losses
from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.losses import Critic, Loss
from kgan.models.network_tools import build_if_sequential, declared_inputs, refuse_sigmoid, with_features
from kgan.models.player import Terms
from kgan.models.signature import Signature


class Judge:
    """Builds a discriminator if need be, checks it against the generator, and turns its outputs into losses."""

    def __init__(self, discriminator: keras.Model, signature: Signature) -> None:
        self.discriminator = self.network = discriminator
        self.signature = signature
        self.feature_matching = self.mismatch = 0.0
        build_if_sequential(discriminator, signature.shape)
        if inputs := declared_inputs(discriminator):
            shape = tuple(inputs[0].shape[1:])
            if len(shape) != len(signature.shape) or any(
                a not in (None, b) for a, b in zip(shape, signature.shape, strict=True)
            ):
                raise InputError(f"the generator makes shape {signature.shape}, but the discriminator takes {shape}")
            if len(inputs) > 1 and not signature.conditional:
                raise InputError("the discriminator takes labels, but the generator doesn't")
            outputs = getattr(discriminator, "output", None) if len(discriminator.outputs) > 1 else None
        else:
            blank = ops.zeros((2, *signature.shape))
            outputs = discriminator(signature.inputs_for(discriminator, blank, signature.blank_labels(2)))
        if isinstance(outputs, list | tuple) or (isinstance(outputs, dict) and "logits" not in outputs):
            raise InputError('a discriminator returns logits, or a dictionary that has them under "logits"')
        self.classifies = isinstance(outputs, dict) and "classes" in outputs
        self.has_features = bool(inputs) or (isinstance(outputs, dict) and "features" in outputs)
        self.takes_labels = signature.conditional and len(inputs) != 1
        if self.classifies and not signature.num_classes:
            raise InputError("the discriminator has an auxiliary classifier: pass num_classes")
        if signature.conditional and not self.takes_labels and not self.classifies:
            raise InputError('a conditional discriminator takes [examples, labels] or returns "classes" too')
        refuse_sigmoid(discriminator, "a discriminator returns logits")

    def configure(self, feature_matching: float, mismatch: float) -> None:
        if not (0 <= feature_matching <= 1 and 0 <= mismatch < 1):
            raise InputError(f"feature_matching and mismatch are shares of 1, got {feature_matching} and {mismatch}")
        if mismatch and not self.takes_labels:
            raise InputError("mismatch needs a discriminator that takes [examples, labels]")
        if feature_matching and not self.has_features:
            raise InputError('feature matching needs this discriminator to return {"logits": ..., "features": ...}')
        self.feature_matching, self.mismatch = feature_matching, mismatch
        self.network = with_features(self.discriminator) if feature_matching else self.discriminator

    def score(self, x: Tensor, labels: Tensor | None) -> Any:
        return self.network(self.signature.inputs_for(self.network, x, labels), training=True)

    def discriminator_loss(
        self,
        loss: Loss,
        critic: Critic,
        real: Tensor,
        fake: Tensor,
        labels: Tensor,
        critic_under: Callable[[Tensor], Critic],
    ) -> Tensor:
        value = loss.discriminator(critic(real), critic(fake))
        if not self.mismatch:
            return value
        others = ops.roll(labels, 1, axis=0)
        # A neighbour with the very same condition makes no mismatch, so the fake stands in for it.
        same = ops.all(ops.reshape(ops.equal(others, labels), (real.shape[0], -1)), axis=1)
        same = ops.reshape(same, (-1,) + (1,) * (ops.ndim(critic(fake)) - 1))
        wrong = ops.where(same, critic(fake), critic_under(others)(real))
        return (1 - self.mismatch) * value + self.mismatch * loss.discriminator(critic(real), wrong)

    def generator_loss(self, loss: Loss, critic: Critic, real: Tensor, fake: Tensor) -> Tensor:
        value = loss.generator(critic(fake), critic(real) if loss.needs_real else None)
        if not self.feature_matching:
            return value
        gap = losses.feature_matching(real=critic.outputs(real)["features"], fake=critic.outputs(fake)["features"])
        return (1 - self.feature_matching) * value + self.feature_matching * gap

    def class_terms(self, name: str, critic: Critic, x: Tensor, labels: Tensor) -> Terms:
        """The auxiliary classifier's cross-entropy on `x`, if the discriminator has one."""
        if not self.classifies:
            return {}
        return {
            name: ops.mean(ops.sparse_categorical_crossentropy(labels, critic.outputs(x)["classes"], from_logits=True))
        }
