"""Scoring a generator against a labelled set, with no download."""

import dataclasses
from typing import Any

import numpy as np

from kgan.data import ImageSet, pixels
from kgan.errors import InputError, require_image_range, require_positive
from kgan.metrics.classifier import Classifier
from kgan.metrics.frechet import fid

CHUNK = 1024


@dataclasses.dataclass(frozen=True)
class Score:
    """A Fréchet distance and how it was measured. It compares only with scores that have the same protocol."""

    fid: float
    real_count: int
    fake_count: int
    classifier_accuracy: float
    label_agreement: float | None = None  # the share of conditional samples classified as the class asked for
    features: str = "classifier"

    def __str__(self) -> str:
        agreement = "" if self.label_agreement is None else f"; {self.label_agreement:.0%} show the class asked for"
        return (
            f"classifier FID {self.fid:.2f} ({self.fake_count:,} generated against {self.real_count:,} real; "
            f"the classifier is {self.classifier_accuracy:.0%} accurate{agreement})"
        )


class ClassifierFID:
    """Trains a `Classifier` on `data` and takes the features of up to `count` real images, once. Then call it."""

    def __init__(self, data: ImageSet, count: int = 10_000, seed: int = 0) -> None:
        require_positive(count=count)
        self.count = count
        self.num_classes = data.num_classes
        self.classifier = Classifier(data, seed)
        rows = np.random.default_rng([seed, 1]).permutation(len(data))[:count]
        self._labels = np.resize(data.require_labels()[rows], count)
        self._real = np.concatenate([self.classifier.features(data[part]) for part in _chunks(rows)])

    def __call__(self, generated: Any) -> Score:
        """Scores a model, or an array of images in [-1, 1]. Images are first rounded to 8 bits, as files would be."""
        conditional = getattr(generated, "num_classes", 0)
        if conditional not in (0, self.num_classes):
            raise InputError(f"the model has {conditional} classes, but the data has {self.num_classes}")
        features, agrees = [], []
        for rows in _chunks(np.arange(len(generated) if isinstance(generated, np.ndarray) else self.count)):
            if isinstance(generated, np.ndarray):
                images = generated[rows]
                require_image_range(images)
            else:
                images = generated.generate(len(rows), seed=rows[0], labels=self._labels[rows] if conditional else None)
            images = pixels.to_unit_range(pixels.to_bytes(images))
            features.append(self.classifier.features(images))
            if conditional:
                agrees.extend(self.classifier.classify(images) == self._labels[rows])
        fake = np.concatenate(features)
        agreement = float(np.mean(agrees)) if conditional else None
        return Score(fid(real=self._real, fake=fake), len(self._real), len(fake), self.classifier.accuracy, agreement)


def _chunks(rows: np.ndarray) -> list[np.ndarray]:
    return np.split(rows, range(CHUNK, len(rows), CHUNK))
