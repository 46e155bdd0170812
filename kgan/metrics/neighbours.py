"""Pictures of samples beside the training images nearest to them."""

import numpy as np

from kgan import data
from kgan.data import pixels
from kgan.metrics.distances import nearest
from kgan.metrics.samples import spans
from kgan.metrics.sources import Source

ROWS = 8
COLUMNS = 5
THUMBNAIL_SIDE = 16


def sheet(samples: np.ndarray, train: Source, indices: np.ndarray) -> np.ndarray:
    """A row for each sample: itself, and then the training images that its row of `indices` names."""
    real = pixels.to_unit_range(train.read(indices[:, :COLUMNS].ravel())).reshape(len(samples), -1, *samples.shape[1:])
    cells = np.concatenate([pixels.to_unit_range(samples)[:, None], real], axis=1)
    return data.grid(cells.reshape(-1, *samples.shape[1:]), columns=cells.shape[1])


def by_pixels(samples: np.ndarray, train: Source) -> np.ndarray:
    """`sheet`, by distances between thumbnails. It needs no network, and misses a copy that is flipped or moved."""
    parts = [thumbnails(train.read(np.arange(rows.start, rows.stop))) for rows in spans(train.count, 256)]
    return sheet(samples, train, nearest(thumbnails(samples), np.concatenate(parts), min(COLUMNS, train.count))[1])


def thumbnails(examples: np.ndarray) -> np.ndarray:
    """One vector for each example. Images are averaged down to about 16 pixels, which also evens out their noise."""
    examples = pixels.to_unit_range(examples).astype("float32", copy=False)
    if examples.ndim == 4 and (factor := round(min(examples.shape[1:3]) / THUMBNAIL_SIDE)) > 1:
        height, width = (side - side % factor for side in examples.shape[1:3])
        rows = examples[:, :height].reshape(len(examples), -1, factor, *examples.shape[2:]).mean(axis=2)
        examples = np.mean([rows[:, :, offset:width:factor] for offset in range(factor)], axis=0)
    return examples.reshape(len(examples), -1)
