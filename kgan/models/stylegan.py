"""The family of style-based generators."""

import functools
from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.backend import Scope, Tensor
from kgan.errors import InputError
from kgan.layers.mapping import MappingNetwork
from kgan.losses import PathLength
from kgan.models.network_tools import in_float32, layers_of
from kgan.models.player import Terms
from kgan.models.progressive import Growing
from kgan.models.steps import Batch
from kgan.models.style_controls import NOISES, noise_values, pose_matrix, pose_values


@keras.saving.register_keras_serializable("kgan")
class StyleGAN(Growing):
    """A generator in two parts: latents to styles, and styles to images (Karras et al., 2019, 2020 and 2021).

    The networks and `compile`'s arguments make the version. Truncation pulls towards the mean w.

    Args:
        generator: What `kgan.networks.style_generator` returns, as each of the kit's style generators is.
        discriminator: As for `GAN`.
        **kwargs: A `growth` schedule for the first version, and `GAN`'s arguments.
    """

    chunk_values = 2**18
    largest_chunk = 16
    smallest_chunk = 1

    def __init__(self, generator: keras.Model, discriminator: keras.Model, **kwargs: Any) -> None:
        parts = {layer.name: layer for layer in generator.layers}
        if not isinstance(parts.get("mapping"), MappingNetwork) or "synthesis" not in parts:
            raise InputError("a StyleGAN's generator has a mapping and a synthesis: see kgan.networks.style_generator")
        super().__init__(generator, discriminator, **kwargs)

    @property
    def mapping(self) -> MappingNetwork:
        return self.generator.get_layer("mapping")

    @property
    def synthesis(self) -> keras.Model:
        return self.generator.get_layer("synthesis")

    def compile(self, *args: Any, mixing: float = 0.0, path_length: PathLength | None = None, **kwargs: Any) -> None:
        """`GAN.compile`, with the probability of `mixing` two latents' styles, and a `kgan.losses.PathLength`."""
        if not 0 <= mixing <= 1 or not isinstance(path_length, PathLength | None):
            raise InputError(f"mixing is a probability and path_length a PathLength, got {mixing} and {path_length!r}")
        self.mixing = mixing
        with self.placement():
            self.path_length = path_length and PathLength(**path_length.get_config())
        super().compile(*args, **kwargs)

    def compiled_parts(self) -> list[Any]:
        return super().compiled_parts() + ([self.path_length] if self.path_length else [])

    def phases(self, step: int, images_seen: int, everything: bool = False) -> set[str]:
        due = super().phases(step, images_seen, everything)
        return due | {"path_length"} if self.path_length and (everything or step % self.path_length.every == 0) else due

    def train_step(self, batch: Batch) -> Terms:
        real, labels = batch
        logs: Terms = {}
        if self.is_due("generator"):
            _, update_generator = self.play_generator(real, labels, self.g_batch_factor)
            logs |= update_generator()
        if self.path_length and self.is_due("path_length"):
            logs |= self.g_player.minimize(lambda: self._path_terms(real.shape[0], labels), self.path_length.every)

        fake = self.sample(real.shape[0], labels, measuring=True)
        logs |= self.d_player.minimize(lambda: self.discriminator_terms(real, fake, labels))
        return logs | self.update_lazily(
            lambda penalties: self.penalty_terms(self.critic(labels), real, fake, penalties)
        )

    def sample(self, count: int, labels: Tensor | None = None, measuring: bool = False) -> Tensor:
        """Images from the live generator. Only a `measuring` pass moves the mean w and the running magnitudes."""
        return self._synthesize_live(self._draw_styles(count, labels, measuring), measuring)

    def _draw_styles(self, count: int, labels: Tensor | None, measuring: bool = False) -> Tensor:
        styles = self._map(self.draw_latents(count), labels, measuring)
        if not self.mixing:
            return styles
        in_use = styles.shape[1] if self.growth is None else 2 * self.stage + 2
        coin, place = ops.unstack(keras.random.uniform((2,), dtype="float32", seed=self.seed_generator))
        cut = ops.where(coin < self.mixing, 1 + ops.floor(place * (in_use - 1)), float(styles.shape[1]))
        first = ops.arange(styles.shape[1], dtype="float32")[:, None] < cut
        return ops.where(first, styles, self._map(self.draw_latents(count), labels))

    def _map(self, latents: Tensor, labels: Tensor | None, measuring: bool = False) -> Tensor:
        inputs = keras.tree.flatten(self.signature.inputs_for(self.generator, latents, labels))
        return self.mapping(*inputs, training=measuring)

    def _synthesize_live(self, styles: Tensor, measuring: bool = False) -> Tensor:
        # For a network with running magnitudes, and so with no noise, measuring is all that training mode means.
        magnitudes = any(getattr(layer, "magnitude_half_life", None) for layer in layers_of(self.synthesis))
        return ops.cast(self.synthesis(styles, training=measuring or not magnitudes), "float32")

    def _path_terms(self, batch_size: int, labels: Tensor | None) -> Terms:
        assert self.path_length is not None
        half = max(batch_size // 2, 1)
        styles = self._draw_styles(half, None if labels is None else labels[:half])
        return {"path_penalty": self.path_length(self._synthesize_live, styles, self.seed_generator)}

    # Inference.

    def infer(self, inputs: Any, truncation: Tensor | None = None) -> Tensor:
        return self.infer_images(self.infer_styles(inputs, truncation))

    def infer_styles(self, inputs: Any, truncation: Tensor | None = None) -> Tensor:
        """The first half of `infer`."""
        styles = self._map(*self.latents_and_labels(inputs))
        return styles if truncation is None else self.mapping.truncate(styles, truncation)

    def infer_images(self, styles: Tensor) -> Tensor:
        """The second half of `infer`."""
        with in_float32(self.generator):
            return ops.cast(self.synthesis(styles, training=False), "float32")

    def styles(self, latents: Any, labels: Any = None, truncation: float = 1.0) -> np.ndarray:
        """The (count, num_styles, w_dim) styles behind `generate` with these arguments."""
        _, inputs = self.resolve(None, latents, labels, None)
        return self._styles(inputs, truncation)

    def synthesize(
        self,
        styles: Any,
        *,
        noise: str = "stored",
        seed: int = 0,
        shift: Sequence[float] = (0, 0),
        rotation: float = 0.0,
    ) -> np.ndarray:
        """Images from (count, num_styles, w_dim) styles, or from one w for each, (count, w_dim).

        Args:
            styles: As `styles` returns them.
            noise: "stored" for the model's own maps, "random" for maps that follow `seed` + i, or "none".
            seed: The first seed of random noise.
            shift: Pixels to move the image by, (right, down). StyleGAN3 only.
            rotation: Degrees to turn it by first, anticlockwise. StyleGAN3 only.
        """
        styles, shape = np.asarray(styles, "float32"), (self.mapping.num_styles, self.mapping.w_dim)
        if styles.shape[1:] not in (shape, shape[1:]) or not len(styles):
            raise InputError(f"styles must have shape (count, {shape[0]}, {shape[1]}), got {styles.shape}")
        if noise not in NOISES:
            raise InputError(f"noise must be one of {', '.join(NOISES)}, got {noise!r}")
        styles = np.broadcast_to(styles.reshape(len(styles), -1, shape[1]), (len(styles), *shape))
        poses = np.broadcast_to(pose_matrix(self.synthesis, shift, rotation), (len(styles), 3, 3))
        run = self.inference(functools.partial(self._controlled, noise), key=noise)
        return self.in_chunks(run, [styles, np.arange(seed, seed + len(styles), dtype="int32"), poses])

    def generate(
        self,
        count: int | None = None,
        *,
        latents: Any = None,
        labels: Any = None,
        seed: int | None = None,
        truncation: float = 1.0,
        **controls: Any,
    ) -> np.ndarray:
        """`GAN.generate`, which here also takes the `noise`, `shift` and `rotation` of `synthesize`."""
        seeds, inputs = self.resolve(count, latents, labels, seed)
        return self.synthesize(self._styles(inputs, truncation), seed=int(seeds[0]), **controls)

    def _styles(self, inputs: list[np.ndarray], truncation: float) -> np.ndarray:
        return self.in_chunks(self.inference(self.infer_styles), [inputs, self.truncations(truncation, len(inputs[0]))])

    def _controlled(self, noise: str, styles: Tensor, seeds: Tensor, poses: Tensor) -> Tensor:
        with Scope(noise_values(self.synthesis, noise, seeds) + pose_values(self.synthesis, poses[0])):
            return self.infer_images(styles)

    def compile_arguments(self) -> dict[str, Any]:
        return super().compile_arguments() | {"mixing": self.mixing, "path_length": self.path_length}
