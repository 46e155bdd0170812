"""The scores and pictures that a run folder keeps for its report."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from kgan import data, files
from kgan.metrics import Scores, neighbours, sources

SCORES = "scores.jsonl"
NEIGHBOURS = "neighbours"
MOST_SEARCHED = 2**28  # values: about a second's work, since it holds up the end of a run


def record_scores(folder: files.PathLike, scores: Scores, images_seen: int) -> None:
    """Adds a line to the run's scores. It takes the place of one that has the same scores, moment and protocol."""
    path, row = Path(folder) / SCORES, {"images_seen": images_seen} | scores.to_dict()
    rows = [old for old in read_lines(path) if _identity(old) != _identity(row)]
    write_lines(path, [*rows, row])
    if scores.neighbours is not None:
        features, count = scores.protocol["features"], scores.protocol["fake_count"]
        caption = f"Of {count:,} samples, those closest to a training image, in {features} features"
        _record_neighbours(folder, features, scores.neighbours, caption, images_seen)


def record_pixel_neighbours(folder: files.PathLike, model: Any, examples: Any, labels: Any = None) -> None:
    """Keeps a picture of a few samples beside the training images that are nearest to them by pixels."""
    samples = sources.generated(model, neighbours.ROWS, 0, None, labels).read(np.arange(neighbours.ROWS))
    train = sources.stored(examples).up_to(max(MOST_SEARCHED // math.prod(samples.shape[1:]), 1), seed=0)
    if np.isfinite(samples).all():
        caption = f"The first samples, and their nearest by pixels among {train.count:,} of {len(examples):,} images"
        picture = neighbours.by_pixels(samples, train)
        _record_neighbours(folder, "pixels", picture, caption, int(model.images_seen.numpy()))


def _record_neighbours(folder: files.PathLike, name: str, picture: np.ndarray, caption: str, images_seen: int) -> None:
    data.save_image(picture, Path(folder) / NEIGHBOURS / f"{name}.png")
    with files.atomic(Path(folder) / NEIGHBOURS / f"{name}.txt") as draft:
        draft.write_text(f"{caption}, at {images_seen / 1000:g} kimg\n", encoding="utf-8")


def read_lines(path: Path) -> list[dict[str, Any]]:
    """A JSON object for each line. What follows the last newline is a line that a kill cut off."""
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n")[:-1]] if path.exists() else []


def write_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    with files.atomic(path) as draft:
        draft.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def _identity(row: dict[str, Any]) -> tuple[Any, ...]:
    return row["images_seen"], row["protocol"], set(row)
