"""A blind test of whether people can tell generated images from real ones."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np

from kgan import data as loading
from kgan.data import pixels
from kgan.errors import InputError, require_positive, require_seeds
from kgan.files import PathLike
from kgan.metrics import sources
from kgan.metrics.extractors.extractor import as_bytes
from kgan.report.page import data_url, write_page

MOST_IMAGES = 1000


def write_quiz(generated: Any, data: Any, path: PathLike, count: int = 25, seed: int = 0) -> Path:
    """Writes a page that shows `count` images of each kind, one at a time, and then gives the fooling rate.

    Both kinds are stored alike, at 8 bits, and their order is new each time that the page is opened.

    Args:
        generated: A model, or images as `kgan.metrics.Scorer` takes them.
        data: The real images, at the same size.
        path: The `.html` file to write.
        count: Images of each kind. If a side has fewer, both have that many.
        seed: Chooses the images.
    """
    require_positive(count=count)
    require_seeds(seed)
    if count > MOST_IMAGES:
        raise InputError(f"a quiz has at most {MOST_IMAGES} images of each kind, got {count}")
    if (path := Path(path).expanduser()).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"a quiz's name must end in .html, got {path}")
    data = data if hasattr(data, "fingerprint") else loading.load(data)
    real = sources.stored(data)
    fake = sources.generated(generated, min(count, real.count), seed, data)
    real = real.up_to(fake.count, seed + 1)
    if real.shape != fake.shape or len(real.shape) != 3 or real.shape[2] > 4:
        raise InputError(f"a quiz needs images of one shape and up to 4 channels, got {real.shape} and {fake.shape}")
    items = [
        {"real": source is real, "image": _encoded(image)}
        for source in (real, fake)
        for image in as_bytes(source.read(np.arange(source.count)))
    ]
    return write_page(path, "quiz", {"items": items})


def _encoded(image: np.ndarray) -> str:
    colours = pixels.swap_red_and_blue(pixels.with_channels(image, 3 if image.shape[2] % 2 else 4))
    return data_url(cv2.imencode(".png", np.ascontiguousarray(colours))[1].tobytes())
