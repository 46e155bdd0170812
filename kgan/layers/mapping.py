import math
from typing import Any

from keras import ops

from kgan.backend import Tensor
from kgan.errors import require_positive
from kgan.layers.base import Layer, Shape, register
from kgan.layers.equalized import EqualizedDense
from kgan.layers.pixel_norm import PixelNorm


@register
class MappingNetwork(Layer):
    """Maps latents, or `(latents, condition)`, to styles: `num_styles` copies of w (Karras et al., 2019).

    It computes in float32 under any policy.

    Args:
        num_styles: How many styles the synthesis network takes.
        w_dim: The length of w, and of each hidden layer.
        depth: The number of layers.
        lr_multiplier: How fast they learn, next to the rest of the generator.
        mean_decay: The share of `mean_w` that survives a training batch.
        truncated_styles: How many of the first styles `truncate` moves. By default all.
        weight_gain: The part of each layer's gain of sqrt(2) that is in its weights. The rest follows its activation.
    """

    def __init__(
        self,
        num_styles: int,
        w_dim: int = 512,
        depth: int = 8,
        lr_multiplier: float = 0.01,
        mean_decay: float = 0.995,
        truncated_styles: int | None = None,
        weight_gain: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})
        require_positive(num_styles=num_styles, w_dim=w_dim, depth=depth, lr_multiplier=lr_multiplier)
        self.num_styles = num_styles
        self.w_dim = w_dim
        self.depth = depth
        self.lr_multiplier = lr_multiplier
        self.mean_decay = mean_decay
        self.truncated_styles = truncated_styles
        self.weight_gain = weight_gain
        self.norm = PixelNorm(dtype="float32")

    def build(self, latents_shape: Shape, condition_shape: Shape | None = None) -> None:
        size = latents_shape[-1]
        if condition_shape is not None:
            self.embedding = EqualizedDense(self.w_dim, dtype="float32", name="embed")
            self.embedding.build(condition_shape)
            size += self.w_dim
        self.dense_layers = mapping_layers(self.w_dim, self.depth, self.lr_multiplier, self.weight_gain)
        for index, layer in enumerate(self.dense_layers):
            layer.build((None, self.w_dim if index else size))
        self.mean_w = self.add_weight((self.w_dim,), "zeros", trainable=False, name="mean_w")

    def call(self, latents: Tensor, condition: Tensor | None = None, training: bool = False) -> Tensor:
        w = self.norm(latents)
        if condition is not None:
            w = ops.concatenate([w, self.norm(self.embedding(condition))], axis=1)
        for layer in self.dense_layers:
            w = layer(w)
        if training:
            self.mean_w.assign(self.mean_decay * self.mean_w + (1 - self.mean_decay) * ops.mean(w, axis=0))
        return ops.tile(w[:, None], (1, self.num_styles, 1))

    def truncate(self, styles: Tensor, truncation: Any) -> Tensor:
        """Pulls styles towards `mean_w`: all the way at a `truncation` of 0. It is one number, or one an example."""
        moved = ops.cast(ops.arange(self.num_styles) < (self.truncated_styles or self.num_styles), "float32")
        pull = ops.reshape(1 - ops.cast(truncation, "float32"), (-1, 1, 1)) * moved[:, None]
        return styles + pull * (self.mean_w - styles)

    def compute_output_shape(self, latents_shape: Shape, condition_shape: Shape | None = None) -> Shape:
        return (latents_shape[0], self.num_styles, self.w_dim)


def mapping_layers(
    width: int, depth: int, lr_multiplier: float = 0.01, weight_gain: float = 1.0, prefix: str = ""
) -> list[EqualizedDense]:
    gains = {"gain": weight_gain, "output_gain": math.sqrt(2) / weight_gain, "lr_multiplier": lr_multiplier}
    return [
        EqualizedDense(width, "leaky_relu", True, dtype="float32", name=f"{prefix}fc{i}", **gains) for i in range(depth)
    ]
