import dataclasses
import hashlib
from typing import Any

import numpy as np

from kgan.batches import Batches
from kgan.data.pixels import to_unit_range
from kgan.errors import InputError

FINGERPRINT_SAMPLES = 256


@dataclasses.dataclass(frozen=True)
class ImageSet:
    """Examples of one shape, with their labels if they have any. Indexing it gives float32 images in [-1, 1].

    `pixels` is an array, or something that decodes files when it is indexed. An array of vectors is left as it is.
    """

    pixels: Any
    labels: np.ndarray | None = None
    class_names: tuple[str, ...] = ()
    why_unlabelled: str = "it came without any"
    skipped: tuple[str, ...] = ()  # the files that were left out on request

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: Any) -> np.ndarray:
        return to_unit_range(self.pixels[rows])

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one example."""
        return tuple(self.pixels.shape[1:])

    @property
    def num_classes(self) -> int:
        return len(self.class_names)

    def describe(self) -> str:
        return f"{len(self):,} examples of shape {'x'.join(map(str, self.shape))}"

    def require_labels(self) -> np.ndarray:
        if self.labels is None:
            raise InputError(f"the data has no labels: {self.why_unlabelled}")
        return self.labels

    def batches(self, batch_size: int, labels: bool = False, shuffle: bool = True, seed: int = 0) -> Batches:
        """What `fit` takes on either backend: batches of images, or of (images, labels)."""
        if labels:
            return Batches([self, self.require_labels()], batch_size, shuffle, seed, self.class_names)
        return Batches([self], batch_size, shuffle, seed)

    def fingerprint(self) -> str:
        """Tells one set from another, by its size, its labels and evenly spaced examples."""
        rows = np.unique(np.linspace(0, len(self) - 1, FINGERPRINT_SAMPLES).astype(int))
        digest = hashlib.sha256(f"{len(self)} {self.class_names}".encode())
        for row in rows:
            digest.update(self.pixels[[row]].tobytes())
        if self.labels is not None:
            digest.update(self.labels.tobytes())
        return digest.hexdigest()[:16]
