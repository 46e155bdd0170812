from pathlib import Path
from typing import Any

import numpy as np

from kgan import data
from kgan.callbacks.periodic import Periodic
from kgan.files import PathLike

GRID_PIXELS = 1280  # about the longest side of a grid
MOST_CLASS_ROWS = 20


def sample_grid(model: Any, labels: Any = None, seed: int = 0) -> np.ndarray:
    """One image of samples. A conditional model gets a row for each label, with the same latents in every row.

    By default the labels are the first 20 classes.
    """
    columns = int(np.clip(GRID_PIXELS // max(model.signature.shape[:2]), 2, 10))
    if labels is None and model.num_classes:
        labels = range(min(model.num_classes, MOST_CLASS_ROWS))
    if labels is None:
        return data.grid(model.generate(columns**2, seed=seed), columns)
    latents = np.tile(model.latents(columns, seed), (len(labels), 1))
    return data.grid(model.generate(latents=latents, labels=np.repeat(labels, columns, axis=0)), columns)


class SampleGrids(Periodic):
    """Writes `sample_grid` into `folder`, named by the images seen. Each wait is a tenth longer than the last."""

    def __init__(self, folder: PathLike, seconds: float = 15, labels: Any = None) -> None:
        super().__init__(seconds)
        self.folder = Path(folder)
        self.labels = labels

    def act(self) -> None:
        path = self.folder / f"{int(self.model.images_seen.numpy()):010d}.png"
        data.save_image(sample_grid(self.model, self.labels), path)
        self.seconds *= 1.1
