"""The inputs and the discriminator's head, which every network makes the same way."""

from collections.abc import Sequence
from typing import Any

import keras

from kgan import layers
from kgan.backend import Tensor
from kgan.errors import InputError, require_positive
from kgan.layers.spectral_norm import maybe_spectral_norm

CONDITIONINGS = ("projection", "concat", "auxiliary")
MINIBATCH_FEATURES = {"stddev": layers.MinibatchStddev, "discrimination": layers.MinibatchDiscrimination}


def generator_inputs(latent_dim: int, condition_size: int) -> tuple[Any, Tensor, Tensor | None]:
    """The model's inputs, then the latents and the condition."""
    require_positive(latent_dim=latent_dim)
    latents = keras.Input((latent_dim,), name="latents")
    condition = keras.Input((condition_size,), name="condition") if condition_size else None
    return latents if condition is None else [latents, condition], latents, condition


def joined(x: Tensor, condition: Tensor | None) -> Tensor:
    return x if condition is None else layers.ConcatCondition()(x, condition)


class DiscriminatorEnds:
    """Makes a discriminator's inputs, and later turns its last features into a model.

    Args:
        shape: The shape of one example.
        condition_size: The length of the condition vector, or 0.
        conditioning: "projection" (Miyato and Koyama, 2018), "concat" to the input (Mirza and Osindero, 2014), or an
            "auxiliary" classifier (Odena et al., 2017).
        minibatch: "stddev", "discrimination" or a layer, to let the head see how varied the batch is.
        spectral_norm: Whether the head is spectrally normalised.
    """

    def __init__(
        self,
        shape: Sequence[int],
        condition_size: int,
        conditioning: str,
        minibatch: str | keras.Layer | None,
        spectral_norm: bool,
    ) -> None:
        if conditioning not in CONDITIONINGS:
            raise InputError(f"conditioning must be one of {', '.join(CONDITIONINGS)}, got {conditioning!r}")
        if not isinstance(minibatch, keras.Layer | None) and minibatch not in MINIBATCH_FEATURES:
            raise InputError(f"minibatch must be None or one of {', '.join(MINIBATCH_FEATURES)}, got {minibatch!r}")
        self.condition_size = condition_size
        self.conditioning = conditioning if condition_size else None
        self.minibatch = MINIBATCH_FEATURES[minibatch]() if isinstance(minibatch, str) else minibatch
        self.spectral_norm = spectral_norm
        self.examples = keras.Input(tuple(shape), name="examples")
        takes_condition = self.conditioning in ("projection", "concat")
        self.condition = keras.Input((condition_size,), name="condition") if takes_condition else None

    def start(self, flatten: bool = False) -> Tensor:
        x = keras.layers.Flatten()(self.examples) if flatten else self.examples
        return joined(x, self.condition) if self.conditioning == "concat" else x

    def finish(self, features: Tensor, **dense_options: Any) -> keras.Model:
        def dense(units: int) -> Tensor:
            return maybe_spectral_norm(keras.layers.Dense(units, **dense_options), self.spectral_norm)(features)

        if self.minibatch:
            features = self.minibatch(features)
        if self.conditioning == "projection":
            outputs = layers.ProjectionHead(self.spectral_norm)(features, self.condition)
        elif self.conditioning == "auxiliary":
            outputs = {"logits": dense(1), "classes": dense(self.condition_size)}
        else:
            outputs = dense(1)
        inputs = self.examples if self.condition is None else [self.examples, self.condition]
        return keras.Model(inputs, outputs, name="discriminator")
