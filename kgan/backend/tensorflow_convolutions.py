"""Chooses the fastest form of each float32 convolution on a CPU: oneDNN's, or a `Tiling`.

The choice follows from the shapes and the instruction set alone, never from a timing, so that runs repeat bit for bit.
"""

import dataclasses
import functools
import math
from typing import Any

import tensorflow as tf
from keras import ops

from kgan.backend import winograd
from kgan.backend.tensorflow_kernels import cpu_has, has_accelerator
from kgan.backend.tiling import Tiling

# Costs of a forward and a backward pass, in the time of one multiply-add of a matrix product with AVX2.
VALUE_COST = 370  # for each value of the transformed maps, which goes through memory several times
PATCH_COST = 220  # the same where nothing is transformed
WEIGHT_COST = 250  # for each value of a transformed kernel
PIXEL_COST = 700  # for each pixel that is gathered, however few channels it has
START_COST = 3e7  # for the extra ops, which also take time to trace
MOST_VALUES = 2**26  # in one layer's patches: 256 MB


def conv(x: Any, kernel: Any, strides: int = 1, padding: str = "valid") -> Any:
    """`keras.ops.conv`."""
    x, kernel = ops.convert_to_tensor(x), ops.convert_to_tensor(kernel)
    if not _has_choice(x, kernel):
        return ops.conv(x, kernel, strides, padding)
    lost = kernel.shape[0] - 1 if padding == "valid" else 0
    result = (x.shape[0], *(-(-(side - lost) // strides) for side in x.shape[1:3]), kernel.shape[3])
    if tiling := _cheapest(tuple(x.shape), result, kernel.shape[0], strides):
        return tiling.convolve(x, kernel)
    return _directly(ops.conv, x, kernel, strides, padding)


def conv_transpose(x: Any, kernel: Any, strides: int = 1, padding: str = "valid") -> Any:
    """`keras.ops.conv_transpose`."""
    x, kernel = ops.convert_to_tensor(x), ops.convert_to_tensor(kernel)
    if not _has_choice(x, kernel):
        return ops.conv_transpose(x, kernel, strides, padding)
    gained = max(kernel.shape[0] - strides, 0) if padding == "valid" else 0
    source = (x.shape[0], *(side * strides + gained for side in x.shape[1:3]), kernel.shape[2])
    if tiling := _cheapest(source, tuple(x.shape), kernel.shape[0], strides):
        return tiling.transpose(x, kernel)
    return _directly(ops.conv_transpose, x, kernel, strides, padding)


def _has_choice(x: Any, kernel: Any) -> bool:
    """Never so in an export, whose batch size is unknown."""
    plain = x.dtype == tf.float32 and kernel.shape[0] == kernel.shape[1]
    return plain and x.shape.is_fully_defined() and 0 not in x.shape and not has_accelerator()


def _directly(op: Any, x: Any, kernel: Any, strides: int, padding: str) -> Any:
    """At batch 1, TensorFlow hands oneDNN a layout for which, with AVX2, it has only a loop some 200 times slower.

    The same convolution in 3-D, one slice deep, is spared that, and so are its derivatives.
    """
    if x.shape[0] > 1:
        return op(x, kernel, strides, padding)
    return tf.squeeze(op(tf.expand_dims(x, 1), tf.expand_dims(kernel, 0), (1, strides, strides), padding), 1)


@functools.cache
def _cheapest(source: tuple[int, ...], result: tuple[int, ...], size: int, stride: int) -> Tiling | None:
    if min(result) < 1 or size < stride:
        return None
    margins = tuple(max((b - 1) * stride + size - a, 0) // 2 for a, b in zip(source[1:3], result[1:3], strict=True))
    plain = Tiling(source, result, size, stride, margins)
    tiled = [dataclasses.replace(plain, tile=tile) for tile in (2, 3, 4) if size > stride]
    best = min([plain, *(tiling for tiling in tiled if tiling.side <= winograd.MOST_POINTS)], key=_cost)
    return best if _cost(best) < 0.9 * _direct_cost(plain) else None


def _cost(tiling: Tiling) -> float:
    points, tiles, filters = tiling.side**2, math.prod(tiling.grid), tiling.result[3]
    inputs, pixels = tiling.reach**2 * tiling.source[3], points * tiles * tiling.reach**2
    products, memory = 3 * points * tiles * inputs * filters, START_COST + PIXEL_COST * pixels
    if points * tiles * max(inputs, filters) > MOST_VALUES:
        return math.inf
    if tiling.tile == 1:
        return products / _speed() + memory + PATCH_COST * tiles * inputs
    products += 2 * points * tiles * (points * inputs + tiling.tile**2 * filters)
    memory += VALUE_COST * points * tiles * (inputs + filters) + WEIGHT_COST * points * inputs * filters
    return products / _speed() + memory


def _direct_cost(tiling: Tiling) -> float:
    """oneDNN's AVX2 kernels lose much of their speed on narrow maps."""
    weights = tiling.size**2 * tiling.source[3] * tiling.result[3]
    slowdown = 1.3 if cpu_has("avx512f") else 1.15 + 9 / tiling.result[2]
    return 3 * weights * math.prod(tiling.result[:3]) * slowdown / _speed() + WEIGHT_COST * weights


def _speed() -> int:
    return 2 if cpu_has("avx512f") else 1
