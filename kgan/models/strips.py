"""Translating an image whose feature maps don't fit in memory.

Tiles that are normalised apart come out in different colours. So each layer finishes the whole image, strip by strip,
before the next one starts, and the feature maps wait in temporary files. The result is that of one pass.
"""

import functools
import math
import tempfile
import weakref
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.errors import InputError
from kgan.layers import InstanceNorm
from kgan.models.graphs import graph_of, walk

MARGIN = 8  # rows of context on each side of a strip, and a multiple of any layer's stride
SEAM_TOLERANCE = 1e-3


def run_in_strips(network: keras.Model, image: np.ndarray, strip_pixels: int) -> np.ndarray:
    """The network's output for one HWC image, with about `strip_pixels` of any feature map in memory."""
    if (graph := graph_of(network)) is None:
        raise _refusal(f"{network.name} is a subclassed model")
    maps = _Maps()
    maps.append(image)
    maps = keras.tree.flatten(walk(graph, maps, functools.partial(_apply, strip_pixels)))[0]
    return maps.rows(0, maps.height)[0]


class _Maps:
    """One image's feature maps, in a file that goes when they do."""

    def __init__(self) -> None:
        self.file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self.file.close)
        self.height = 0

    def append(self, rows: np.ndarray) -> None:
        self.file.write(np.ascontiguousarray(rows, "float32").data)
        self.height, self.row_shape = self.height + len(rows), rows.shape[1:]

    def rows(self, start: int, stop: int) -> np.ndarray:
        """As a batch of one."""
        rows = np.empty((1, min(stop, self.height) - start, *self.row_shape), "float32")
        self.file.seek(start * rows[0, 0].nbytes)
        self.file.readinto(rows.data)
        return rows


def _apply(strip_pixels: int, strip_layer: Any, *args: Any, **kwargs: Any) -> _Maps:
    maps = [part for part in keras.tree.flatten((args, kwargs)) if isinstance(part, _Maps)]
    height = maps[0].height
    step = max(strip_pixels // maps[0].row_shape[0] // MARGIN, 2) * MARGIN
    run = _with_shared_statistics(strip_layer, maps[0], step) if isinstance(strip_layer, InstanceNorm) else strip_layer
    result, seam = _Maps(), None
    for start in range(0, height, step):
        last = start + step + MARGIN >= height
        top, bottom = max(start - MARGIN, 0), height if last else start + step + MARGIN
        strip_args, strip_kwargs = keras.tree.map_structure(functools.partial(_strip, top, bottom), (args, kwargs))
        output = run(*strip_args, **strip_kwargs)
        if not keras.ops.is_tensor(output) or len(output.shape) != 4 or any(m.height != height for m in maps):
            raise _refusal(f"the layer {strip_layer.name!r} doesn't go from feature maps to feature maps")
        rows = np.asarray(output)[0]
        scale = 2.0 ** round(math.log2(len(rows) / (bottom - top)))
        rows = rows[int((start - top) * scale) :]
        # Both strips have computed the row where they meet, and they agree only if the margin was enough.
        if seam is not None and np.abs(rows[0] - seam).max() > SEAM_TOLERANCE * np.abs(seam).max() + 1e-5:
            raise _refusal(f"the layer {strip_layer.name!r} looks further than {MARGIN} pixels")
        result.append(rows if last else rows[: int(step * scale)])
        if last:
            break
        seam = rows[int(step * scale)].copy()
    return result


def _strip(top: int, bottom: int, argument: Any) -> Any:
    return ops.convert_to_tensor(argument.rows(top, bottom)) if isinstance(argument, _Maps) else argument


def _with_shared_statistics(norm: InstanceNorm, maps: _Maps, step: int) -> Any:
    starts = range(0, maps.height, step)
    means, variances = np.array([norm.moments(maps.rows(start, start + step)) for start in starts], "float64").swapaxes(
        0, 1
    )
    weights = np.diff([*starts, maps.height])
    mean = np.average(means, 0, weights)
    variance = np.average(variances + np.square(means - mean), 0, weights)
    return lambda x, **_: norm.normalise(x, mean.astype("float32"), variance.astype("float32"))


def _refusal(reason: str) -> InputError:
    return InputError(f"this image is large enough to go in strips, but {reason}: raise most_pixels, or shrink it")
