"""A convolution as gathers and matrix products, tile by tile of its result. TensorFlow differentiates it to any order.

A tile of one pixel is the plain product of patches and kernel. Larger ones are Winograd's.
"""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from kgan.backend import winograd
from kgan.backend.tensorflow_kernels import fused


@dataclasses.dataclass(frozen=True)
class Tiling:
    """A convolution from maps of shape `source` to maps of shape `result`, with `margins` above and left.

    The margins hold zeros, or the maps' mirror image if they are `mirrored`.
    """

    source: tuple[int, ...]
    result: tuple[int, ...]
    size: int
    stride: int
    margins: tuple[int, ...]
    tile: int = 1
    mirrored: bool = False

    @property
    def side(self) -> int:
        """The points on a side of a transformed patch."""
        return self.tile - 1 - (-self.size // self.stride) if self.tile > 1 else 1

    @property
    def reach(self) -> int:
        """The pixels on a side of what each point takes in."""
        return self.stride if self.tile > 1 else self.size

    @property
    def grid(self) -> tuple[int, int, int]:
        """How many tiles there are, by image, row and column."""
        return self.result[0], -(-self.result[1] // self.tile), -(-self.result[2] // self.tile)

    def convolve(self, x: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        patches = self._patches(x)
        if self.tile == 1:
            return tf.reshape(self._mixed(patches, kernel), self.result)
        into, _, back = winograd.transforms(self.tile, self.size, self.stride)
        tiles = _applied(back, self._mixed(_applied(into, patches), kernel))
        return tf.reshape(_moved(tiles, *self._result_places(), self.result[3]), self.result)

    def transpose(self, y: tf.Tensor, kernel: tf.Tensor) -> tf.Tensor:
        """The adjoint of `convolve`: from the result's shape to the source's."""
        if self.tile == 1:
            patches = self._mixed(y, kernel, transposed=True)
        else:
            into, _, back = winograd.transforms(self.tile, self.size, self.stride)
            tiles = _moved(y, *self._result_places()[::-1], self.result[3])
            patches = _applied(into.T, self._mixed(_applied(back.T, tiles), kernel, transposed=True))
        return self._overlaid(patches)

    def _patches(self, x: tf.Tensor) -> tf.Tensor:
        @tf.custom_gradient
        def cut(x: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
            return _rows(x, self._patch_places(), self.source[3]), self._overlaid

        return cut(x)

    def _overlaid(self, patches: tf.Tensor) -> tf.Tensor:
        """The adjoint of `_patches`."""

        @tf.custom_gradient
        def add(patches: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
            return _summing(self.source)(tf.stop_gradient(patches), tf.constant(self._patch_places())), self._patches

        return add(tf.reshape(patches, (-1, self.source[3])))

    def _mixed(self, x: tf.Tensor, kernel: tf.Tensor, transposed: bool = False) -> tf.Tensor:
        """Mixes the channels, at each point with a matrix of its own."""
        points = (self.side**2,) if self.tile > 1 else ()
        if points:
            kernel = _applied(winograd.transforms(self.tile, self.size, self.stride).kernel, kernel)
        x, kernel = tf.reshape(x, (*points, np.prod(self.grid), -1)), tf.reshape(kernel, (*points, -1, self.result[3]))
        return tf.matmul(x, kernel, transpose_b=transposed)

    def _patch_places(self) -> np.ndarray:
        """The source's pixels by point, tile and place within the point's reach. Padding is -1."""
        (_, rows, columns), step, span = self.grid, self.tile * self.stride, self.side * self.reach
        places = np.arange(np.prod(self.source[:3]), dtype="int32").reshape(self.source[:3])
        beyond: Any = {"mode": "reflect"} if self.mirrored else {"constant_values": -1}
        places = np.pad(places, [(0, 0), *((margin, span) for margin in self.margins)], **beyond)
        patches = np.lib.stride_tricks.sliding_window_view(places, (span, span), (1, 2))[:, ::step, ::step]
        patches = patches[:, :rows, :columns].reshape(-1, self.side, self.reach, self.side, self.reach)
        return patches.transpose(1, 3, 0, 2, 4).ravel()

    def _result_places(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each pixel of the result is among the tiles, and the other way round, with -1 for their overhang."""
        (batch, rows, _), tile = self.grid, self.tile
        places = np.arange(tile**2 * np.prod(self.grid), dtype="int32").reshape(tile, tile, *self.grid)
        back = np.full(places.size, -1, "int32")
        places = places.transpose(2, 3, 0, 4, 1).reshape(batch, rows * tile, -1)[:, : self.result[1], : self.result[2]]
        back[places.ravel()] = np.arange(places.size)
        return places.ravel(), back


@functools.cache
def _summing(shape: tuple[int, ...]) -> Callable[[tf.Tensor, tf.Tensor], tf.Tensor]:
    """What adds pixels into maps of this shape, at their places. XLA does that 3 times as fast as TensorFlow."""
    return fused(
        lambda rows, places: tf.reshape(tf.math.unsorted_segment_sum(rows, places, math.prod(shape[:3])), shape)
    )


def _applied(matrix: np.ndarray, x: tf.Tensor) -> tf.Tensor:
    return tf.matmul(tf.constant(matrix, x.dtype), tf.reshape(x, (matrix.shape[1], -1)))


def _moved(maps: tf.Tensor, places: np.ndarray, back: np.ndarray, channels: int) -> tf.Tensor:
    """`_rows` where none is taken twice. The gradient is then a gather too, which is much faster than a sum."""

    @tf.custom_gradient
    def move(maps: tf.Tensor) -> tuple[tf.Tensor, Callable[[tf.Tensor], tf.Tensor]]:
        return _rows(maps, places, channels), lambda dy: tf.reshape(_moved(dy, back, places, channels), maps.shape)

    return move(tf.convert_to_tensor(maps))


def _rows(maps: tf.Tensor, places: np.ndarray, channels: int) -> tf.Tensor:
    """The pixels at these places, with zeros for -1."""
    values = tf.reshape(maps, (-1,))
    if (places < 0).any():
        places = np.where(places < 0, values.shape[0] // channels, places)
        values = tf.concat([values, tf.zeros(channels, values.dtype)], 0)
    return tf.gather(tf.reshape(values, (-1, channels)), places)
