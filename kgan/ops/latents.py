"""Drawing latents: at random for training, and from integer seeds for inference."""

import math

import keras
from keras import ops

from kgan.backend import Tensor

PRIORS = ("normal", "uniform")


def random_latents(count: int, size: int, prior: str, seed: keras.random.SeedGenerator) -> Tensor:
    if prior == "uniform":
        return keras.random.uniform((count, size), -1.0, 1.0, dtype="float32", seed=seed)
    return keras.random.normal((count, size), dtype="float32", seed=seed)


def latents_from_seeds(seeds: Tensor, size: int, prior: str = "normal") -> Tensor:
    """One latent for each int32 seed, the same on every backend and device and inside an exported graph."""
    seeds = ops.cast(seeds, "int32")
    bits = _scramble(
        ops.bitwise_xor(_scramble(seeds)[:, None], _scramble(ops.arange(size, dtype="int32") + 0x3C6EF372))
    )
    # 23 bits and a half fit a float32 exactly, so the value stays strictly inside (-1, 1).
    uniform = (ops.cast(_shift_right(bits, 9), "float32") + 0.5) / 2**22 - 1
    return uniform if prior == "uniform" else math.sqrt(2) * ops.erfinv(uniform)


def _scramble(x: Tensor) -> Tensor:
    """MurmurHash3's finaliser, in wrapping int32 arithmetic."""
    x = ops.bitwise_xor(x, _shift_right(x, 16)) * (0x85EBCA6B - 2**32)
    x = ops.bitwise_xor(x, _shift_right(x, 13)) * (0xC2B2AE35 - 2**32)
    return ops.bitwise_xor(x, _shift_right(x, 16))


def _shift_right(x: Tensor, bits: int) -> Tensor:
    return ops.bitwise_and(ops.right_shift(x, bits), 2 ** (32 - bits) - 1)
