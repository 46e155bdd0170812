"""Faster forms of some ops for TensorFlow on a CPU, where XLA can't be given the whole step."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

WORTH_FUSING = 200_000  # values; below this, compiling takes longer than thousands of steps would gain
Padding = tuple[tuple[int, int], tuple[int, int]]


def is_worth_fusing(tensors: list[Any]) -> bool:
    """Never so in an export, whose batch size is unknown and whose runtime may lack XLA."""
    sizes = [x.shape.num_elements() for x in tensors if x is not None]
    return not tf.executing_eagerly() and None not in sizes and sum(sizes) >= WORTH_FUSING


def elementwise(function: Callable[..., Any], *tensors: Any, **settings: Any) -> Any:
    """`function(*tensors, **settings)` in one pass over memory, and each of its derivatives in one more."""
    tensors = tuple(map(tf.convert_to_tensor, tensors))
    if not is_worth_fusing(list(tensors)):
        return function(*tensors, **settings)
    return _kernel(function, tuple(settings.items()))(*tensors)[0]


@functools.cache
def _kernel(function: Callable[..., Any], settings: tuple[tuple[str, Any], ...]) -> "_Kernel":
    return _Kernel(lambda *tensors: [function(*tensors, **dict(settings))])


class _Kernel:
    """An XLA function whose gradient computes it anew. TensorFlow's own gradient would store each intermediate."""

    def __init__(self, function: Callable[..., list[Any]]) -> None:
        self.function = function
        self.compiled = tf.function(function, autograph=False, jit_compile=True)
        self.gradients: dict[int, _Kernel] = {}

    def __call__(self, *tensors: Any) -> list[Any]:
        @tf.custom_gradient
        def run(*inputs: Any) -> tuple[list[Any], Callable[..., list[Any]]]:
            def pullback(*cotangents: Any) -> list[Any]:
                dense = [tf.zeros_like(y) if dy is None else dy for y, dy in zip(outputs, cotangents, strict=True)]
                return self._gradient(len(inputs))(*inputs, *map(tf.convert_to_tensor, dense))

            outputs = self.compiled(*map(tf.stop_gradient, inputs))
            return outputs, pullback

        return run(*tensors)

    def _gradient(self, count: int) -> "_Kernel":
        def gradient(*tensors: Any) -> list[Any]:
            inputs = list(tensors[:count])
            return tf.gradients(self.function(*inputs), inputs, list(tensors[count:]), unconnected_gradients="zero")

        return self.gradients.setdefault(count, _Kernel(gradient))


def fir(x: Any, taps: np.ndarray, up: int, down: int, padding: Padding) -> Any | None:
    """`kgan.ops.fir` as depthwise convolutions, or None where the plain form is the one to use."""
    exporting = x.shape[0] is None  # TFLite has no transposed depthwise convolution
    if (up > 1 and (exporting or down > 1)) or (has_accelerator() and not exporting):
        return None
    if taps.ndim == 2 or len(taps) <= 4:
        return _depthwise(x, taps if taps.ndim == 2 else np.outer(taps, taps), (up, up), down, padding)

    # One axis at a time, laid out so that the other has length 1: the strides of the two must be equal.
    def along_height(x: Any) -> Any:
        _, height, width, channels = x.shape
        y = along(tf.reshape(x, (-1, height, 1, width * channels)), padding[0])
        return tf.reshape(y, (-1, y.shape[1], width, channels))

    def along_width(x: Any) -> Any:
        _, height, width, channels = x.shape
        y = along(tf.reshape(x, (-1, width, 1, channels)), padding[1])
        return tf.reshape(y, (-1, height, y.shape[1], channels))

    def along(x: Any, margins: tuple[int, int]) -> Any:
        return _depthwise(x, taps[:, None], (up, 1), down, (margins, (0, 0)))

    return along_height(along_width(x)) if up > 1 else along_width(along_height(x))


def _depthwise(x: Any, taps: np.ndarray, up: tuple[int, int], down: int, padding: Padding) -> Any:
    def kernel(taps: np.ndarray) -> Any:
        return tf.tile(tf.constant(taps[..., None, None], x.dtype), (1, 1, x.shape[-1], 1))

    if up == (1, 1):
        inside = np.clip(padding, 0, 0 if x.shape[0] is None else np.array(taps.shape)[:, None] - 1)
        x = _pad_or_crop(x, np.array(padding) - inside)
        margins = [[0, 0], *inside.tolist(), [0, 0]] if inside.any() else "VALID"
        return tf.nn.depthwise_conv2d(x, kernel(taps[::-1, ::-1]), (1, down, down, 1), margins)
    crop = np.array([(k - 1 - a, k - u - b) for k, u, (a, b) in zip(taps.shape, up, padding, strict=True)])
    unseen = np.maximum(crop - np.array(taps.shape)[:, None] + np.array(up)[:, None], 0) // np.array(up)[:, None]
    x, crop = _pad_or_crop(x, -unseen), crop - unseen * np.array(up)[:, None]
    inside = np.maximum(crop, 0)
    size = (np.array(x.shape[1:3]) - 1) * up + taps.shape - inside.sum(axis=1)
    y = tf.nn.depthwise_conv2d_backprop_input(
        (x.shape[0], *size.tolist(), x.shape[3]),
        kernel(taps),
        x,
        (1, up[0], up[0], 1),
        [[0, 0], *inside.tolist(), [0, 0]],
    )
    return _pad_or_crop(y, inside - crop)


def _pad_or_crop(x: Any, margins: np.ndarray) -> Any:
    if (margins < 0).any():
        (top, bottom), (left, right) = np.maximum(-margins, 0).tolist()
        x = x[:, top : x.shape[1] - bottom, left : x.shape[2] - right]
    return tf.pad(x, [[0, 0], *np.maximum(margins, 0).tolist(), [0, 0]]) if (margins > 0).any() else x


@functools.cache
def cpu_has(feature: str) -> bool:
    """Whether Linux lists this feature of the processor. Elsewhere it is taken to be missing."""
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and feature in cpuinfo.read_text()


def has_accelerator() -> bool:
    return any(device.device_type != "CPU" for device in tf.config.get_visible_devices())
