"""Sampling images at arbitrary places. It is a gather, so unlike TensorFlow's warps it has exact derivatives."""

from keras import ops

from kgan.backend import Tensor


def pixels_at(images: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Each NHWC image at its own integer positions, (batch, ...), which wrap around the edges."""
    _, height, width, channels = images.shape
    first = ops.reshape(ops.arange(ops.shape(images)[0], dtype="int32"), (-1,) + (1,) * (ops.ndim(rows) - 1))
    index = (first * height + rows % height) * width + columns % width
    return ops.take(ops.reshape(images, (-1, channels)), index, axis=0)


def interpolate(images: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """`pixels_at` for fractional positions, bilinearly."""
    top, left = ops.floor(rows), ops.floor(columns)
    down, right = (rows - top)[..., None], (columns - left)[..., None]
    top, left = ops.cast(top, "int32"), ops.cast(left, "int32")
    # One gather for the four corners has one scatter as its gradient, not four.
    corners = pixels_at(
        images, ops.stack([top, top, top + 1, top + 1], axis=1), ops.stack([left, left + 1, left, left + 1], axis=1)
    )
    weights = ops.stack([(1 - down) * (1 - right), (1 - down) * right, down * (1 - right), down * right], axis=1)
    return ops.sum(corners * weights, axis=1)
