from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.layers.base import Layer, Shape, register


@register
class NoiseInjection(Layer):
    """Adds a map of Gaussian noise times a learned strength, which starts at 0 (Karras et al., 2019).

    In training the map is new for each example. Otherwise it is the one in `stored`, so an image depends on its
    latent alone. There is one strength, as in StyleGAN2, or one `per_channel`, as in StyleGAN.
    """

    def __init__(self, per_channel: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.per_channel = per_channel
        self.seed_generator = keras.random.SeedGenerator()

    def build(self, input_shape: Shape) -> None:
        self.strength = self.add_weight(input_shape[-1:] if self.per_channel else (), "zeros", name="strength")
        normal = keras.initializers.RandomNormal(0.0, 1.0)
        self.stored = self.add_weight((*input_shape[1:3], 1), normal, trainable=False, name="stored")

    def draw(self, count: Any, training: bool) -> Tensor:
        """What is added to so many examples."""
        noise = self.stored
        if training:
            noise = keras.random.normal((count, *self.stored.shape), dtype="float32", seed=self.seed_generator)
        return ops.cast(noise, self.compute_dtype) * ops.cast(self.strength, self.compute_dtype)

    def call(self, x: Tensor, training: bool = False) -> Tensor:
        return x + self.draw(ops.shape(x)[0], training)

    def compute_output_shape(self, input_shape: Shape) -> Shape:
        return input_shape
