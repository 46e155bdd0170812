"""Squared Euclidean distances between large sets, a tile at a time, so that memory grows with the sets alone."""

from collections.abc import Iterator

import numpy as np

from kgan.metrics.progress import tracked
from kgan.metrics.samples import spans

SILENT_COUNT = 10_000  # up to here it takes seconds


def tiles(
    x: np.ndarray, y: np.ndarray | None = None, label: str | None = None
) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """(rows of x, rows of y, squared distances). Without `y`, each pair within `x` once, and infinity to oneself."""
    other = x if y is None else y
    # Distances come from products, whose rounding grows with the vectors' lengths: these are shortest once centred.
    centre = other.mean(0, dtype="float64").astype(other.dtype)
    x_lengths, y_lengths = (
        np.concatenate([np.square(side[rows] - centre).sum(1) for rows in spans(len(side))]) for side in (x, other)
    )
    for rows in tracked(len(x), None, label if len(x) > SILENT_COUNT else None):
        left = (x[rows] - centre) * -2
        for columns in spans(len(other)):
            if y is None and columns.start < rows.start:
                continue
            tile = left @ (other[columns] - centre).T
            tile += x_lengths[rows, None]
            tile += y_lengths[columns]
            if y is None and rows == columns:
                np.fill_diagonal(tile, np.inf)
            yield rows, columns, np.maximum(tile, 0, out=tile)


def nearest(
    x: np.ndarray, y: np.ndarray | None = None, k: int = 1, label: str | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of `x`, the squared distances to its `k` nearest in `y`, nearest first, and which those are.

    Without `y`, its nearest among the other rows of `x`.
    """
    distances, indices = np.full((len(x), k), np.inf, x.dtype), np.zeros((len(x), k), int)
    for rows, columns, tile in tiles(x, y, label):
        _keep_nearest(distances[rows], indices[rows], tile, columns.start)
        if y is None and rows != columns:
            _keep_nearest(distances[columns], indices[columns], tile.T, rows.start)
    return distances, indices


def _keep_nearest(distances: np.ndarray, indices: np.ndarray, tile: np.ndarray, first: int) -> None:
    """Moves a tile's least values into the lists, in place. Few rows gain a neighbour, and fewer gain a second."""
    rows = np.flatnonzero(tile.min(axis=1) < distances[:, -1])
    tile = tile[rows]
    while len(rows):
        place = np.arange(len(rows)), tile.argmin(axis=1)
        gains = tile[place] < distances[rows, -1]
        rows, values, tile[place] = rows[gains], tile[place][gains], np.inf
        distances[rows, -1], indices[rows, -1] = values, first + place[1][gains]
        order = rows[:, None], distances[rows].argsort(axis=1, kind="stable")
        distances[rows], indices[rows] = distances[order], indices[order]
        tile = tile if gains.all() else tile[gains]
