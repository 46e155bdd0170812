"""DINOv2 (Oquab et al., 2023), whose distances agree better with people's than Inception's (Stein et al., 2023)."""

import math

import cv2
import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.metrics.extractors.frozen import IMAGENET_MEAN, IMAGENET_STD, Frozen
from kgan.metrics.extractors.weights import Tensors

SIDE = 224
PATCH = 14
HEAD_WIDTH = 64
EPSILON = 1e-6


class DINOv2(Frozen):
    """From RGB levels of 0 to 255 to the class token. It takes the small, base and large weights of the model hub."""

    def __init__(self, tensors: Tensors) -> None:
        positions = tensors["embeddings.position_embeddings"][0]
        arrays = {
            "patches.kernel": tensors.kernel("embeddings.patch_embeddings.projection.weight"),
            "patches.bias": tensors["embeddings.patch_embeddings.projection.bias"] + _resampled(positions[1:]),
            "token": tensors["embeddings.cls_token"] + positions[0],
            "norm.scale": tensors["layernorm.weight"],
            "norm.offset": tensors["layernorm.bias"],
        }
        depth = 0
        while not depth or f"encoder.layer.{depth}.norm1.weight" in tensors:
            arrays |= {f"{depth}.{name}": array for name, array in _block(tensors, f"encoder.layer.{depth}").items()}
            depth += 1
        super().__init__(arrays)
        self.depth = depth

    def call(self, levels: Tensor) -> dict[str, Tensor]:
        x = ops.conv((levels - IMAGENET_MEAN) / IMAGENET_STD, self.constants["patches.kernel"], PATCH)
        x = ops.add(ops.reshape(x, (-1, (SIDE // PATCH) ** 2, x.shape[-1])), self.constants["patches.bias"])
        x = ops.concatenate([ops.add(ops.zeros_like(x[:, :1]), self.constants["token"]), x], axis=1)
        for block in range(self.depth):
            context = _normalised(x)
            # Only the class token leaves the last block, so the patches' own updates there are never needed.
            x, asking = (x[:, :1], context[:, :1]) if block == self.depth - 1 else (x, context)
            x += self.dense(self._attend(asking, context, block), f"{block}.out")
            x += self.dense(ops.gelu(self.dense(_normalised(x), f"{block}.fc1"), approximate=False), f"{block}.fc2")
        features = ops.multiply(_normalised(x[:, 0]), self.constants["norm.scale"])
        return {"features": ops.add(features, self.constants["norm.offset"])}

    def _attend(self, asking: Tensor, context: Tensor, block: int) -> Tensor:
        def heads(x: Tensor, name: str) -> Tensor:
            x = ops.reshape(self.dense(x, f"{block}.{name}"), (-1, x.shape[1], x.shape[2] // HEAD_WIDTH, HEAD_WIDTH))
            return ops.transpose(x, (0, 2, 1, 3))

        weights = ops.softmax(ops.einsum("bhqc,bhkc->bhqk", heads(asking, "query"), heads(context, "key")))
        mixed = ops.transpose(ops.matmul(weights, heads(context, "value")), (0, 2, 1, 3))
        return ops.reshape(mixed, (-1, *asking.shape[1:]))


def _block(tensors: Tensors, block: str) -> dict[str, np.ndarray]:
    """Its dense layers, with the norm before each and the scale after each folded in."""
    arrays = {}
    for name, layer, norm, scale in (
        ("query", "attention.attention.query", "norm1", HEAD_WIDTH**-0.5),
        ("key", "attention.attention.key", "norm1", 1.0),
        ("value", "attention.attention.value", "norm1", 1.0),
        ("out", "attention.output.dense", None, tensors[f"{block}.layer_scale1.lambda1"]),
        ("fc1", "mlp.fc1", "norm2", 1.0),
        ("fc2", "mlp.fc2", None, tensors[f"{block}.layer_scale2.lambda1"]),
    ):
        kernel, bias = tensors.kernel(f"{block}.{layer}.weight"), tensors[f"{block}.{layer}.bias"]
        if norm:
            bias = bias + tensors[f"{block}.{norm}.bias"] @ kernel
            kernel = tensors[f"{block}.{norm}.weight"][:, None] * kernel
        arrays[f"{name}.kernel"], arrays[f"{name}.bias"] = kernel * scale, bias * scale
    return arrays


def _resampled(positions: np.ndarray) -> np.ndarray:
    """The patches' position embeddings, for our grid. OpenCV's bicubic filter is PyTorch's; Keras's is another."""
    side = math.isqrt(len(positions))
    maps = np.ascontiguousarray(positions.T).reshape(-1, side, side)
    size = (SIDE // PATCH,) * 2
    return np.stack([cv2.resize(one, size, interpolation=cv2.INTER_CUBIC).ravel() for one in maps], axis=1)


def _normalised(x: Tensor) -> Tensor:
    x = x - ops.mean(x, axis=-1, keepdims=True)
    return x * ops.rsqrt(ops.mean(ops.square(x), axis=-1, keepdims=True) + EPSILON)
