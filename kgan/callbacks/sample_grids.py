from pathlib import Path
from typing import Any

import numpy as np

from kgan import data
from kgan.callbacks.periodic import Periodic
from kgan.callbacks.thinning import numbered_path, thin
from kgan.data.pixels import with_channels
from kgan.errors import InputError, require_positive
from kgan.files import PathLike

GRID_PIXELS = 1280  # about the longest side of a grid
MOST_CLASS_ROWS = 20


def sample_grid(model: Any, labels: Any = None, seed: int = 0) -> np.ndarray:
    """One image of samples. A conditional model gets a row for each label, with the same latents in every row.

    By default the labels are the first 20 classes. A translator gets `translation_grid`.
    """
    if hasattr(model, "translate"):
        return translation_grid(model)
    columns = int(np.clip(GRID_PIXELS // max(model.signature.shape[:2]), 2, 10))
    if labels is None and model.num_classes:
        labels = range(min(model.num_classes, MOST_CLASS_ROWS))
    if labels is None:
        return data.grid(model.generate(columns**2, seed=seed), columns)
    latents = np.tile(model.latents(columns, seed), (len(labels), 1))
    return data.grid(model.generate(latents=latents, labels=np.repeat(labels, columns, axis=0)), columns)


def translation_grid(model: Any, examples: Any = None) -> np.ndarray:
    """Rows of sources, their translations and the targets. A model that goes both ways adds the targets' translations.

    `examples` is (sources, targets). By default they are a few of those that the model was last fitted on.
    """
    if (examples := examples or model.previews) is None:
        raise InputError("this translator hasn't been fitted in this process: pass examples=(sources, targets)")
    count = min(*map(len, examples), max(GRID_PIXELS // examples[1].shape[2], 1))
    sources, targets = (np.asarray(side[:count]) for side in examples)
    scale = model.direction().scale
    rows = [sources.repeat(scale, axis=1).repeat(scale, axis=2), model.translate(sources), targets]
    if len(model.directions) > 1:
        rows.append(model.translate(targets, reverse=True))
    depths = {row.shape[-1] for row in rows}
    if max(depths) > 4:  # a row in grey for each channel
        rows = [row[..., [channel]] for row in rows for channel in range(row.shape[-1])]
    shown = 1 if max(depths) > 4 else 4 if depths >= {2, 3} else max(depths)
    return data.grid(np.stack([with_channels(image, shown) for row in rows for image in row]), count)


class SampleGrids(Periodic):
    """Writes `sample_grid` into `folder`, named by the images seen. Each wait is a tenth longer than the last.

    At most `keep` grids stay, from all over the run.
    """

    def __init__(self, folder: PathLike, seconds: float = 15, labels: Any = None, keep: int = 100) -> None:
        super().__init__(seconds)
        require_positive(keep=keep)
        self.keep = keep
        self.folder = Path(folder)
        self.labels = labels

    def act(self) -> None:
        path = numbered_path(self.folder, int(self.model.images_seen.numpy()), ".png")
        data.save_image(sample_grid(self.model, self.labels), path)
        thin(self.folder, ".png", self.keep)
        self.seconds *= 1.1
