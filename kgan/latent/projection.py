"""Finding the codes whose images come closest to given ones."""

import dataclasses
import functools
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from kgan import data, metrics
from kgan.data.fidelity import psnr
from kgan.errors import InputError, require_positive
from kgan.latent.codes import Codes, concatenate
from kgan.latent.descent import Descent
from kgan.latent.spaces import render, sample, space_of, to_space

PERCEPTUAL_SIDE = 128  # from this size, pixels alone give a blur
SPREAD_SAMPLES = 4096
CANDIDATE_VALUES = 2**21  # the starting points are chosen among images of about this many values in all
TRIAL_SHARE = 5  # each of several starting points gets this many times fewer steps, before the best one goes on

OVERSHOOT = 8  # a generator with no tanh strays outside [-1, 1], but not as far as bytes reach


@dataclasses.dataclass(frozen=True)
class Projection:
    """The codes that were found, their images, the targets at the generator's size, and each one's PSNR in dB."""

    codes: Codes
    images: np.ndarray
    targets: np.ndarray
    psnr: np.ndarray


def project(
    model: Any,
    images: Any,
    *,
    labels: Any = None,
    space: str | None = None,
    loss: Any = None,
    steps: int = 300,
    starts: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Projection:
    """Searches for each image's code, from the random samples that look most like it.

    Args:
        model: Any generator of images.
        images: One HWC image, an NHWC array, an image file, or a folder, zip or `.npz` of them. They are cropped and
            scaled to the generator's size.
        labels: A class or condition for each image, or one for all. By default each image takes the class that fits.
        space: "z", "w", or "w+", which fits closest and edits least well. By default W, if there is one.
        loss: "pixel", "perceptual" to add VGG-16's distance, or a `kgan.metrics.PerceptualDistance` to add. By default
            perceptual from 128 pixels.
        steps: Of Adam.
        starts: How many starting points to try briefly. By default 12 in Z, and 1 in W.
        progress: Is called after each step, with the share of the work that is done.
    """
    space = space_of(model, space)
    starts = (12 if space == "z" else 1) if starts is None else starts
    require_positive(steps=steps, starts=starts)
    targets = _fitted(images, model.signature.shape)
    if labels is not None or model.signature.condition_shape:
        labels = model.resolve(len(targets), None, labels, 0)[1][1]
    some_labels = None if model.num_classes or labels is None else labels[np.arange(SPREAD_SAMPLES) % len(labels)]
    population = sample(model, range(SPREAD_SAMPLES), some_labels, space="z" if space == "z" else "w")
    descent = Descent(model, population, _distance(loss, targets.shape[1:]), progress)

    codes = to_space(model, _nearest_samples(model, targets, labels, population.space, starts), space)
    starts, trial_steps = len(codes) // len(targets), -(-steps // TRIAL_SHARE)
    descent.expect(len(targets) * steps + (len(codes) * trial_steps if starts > 1 else 0))
    if starts > 1:
        codes, losses = descent.run(codes, targets, trial_steps)
        codes = codes[starts * np.arange(len(targets)) + losses.reshape(-1, starts).argmin(axis=1)]
    codes, _ = descent.run(codes, targets, steps)
    found = render(model, codes)
    return Projection(codes, found, targets, psnr(found.clip(-1, 1), targets, axis=(1, 2, 3)))


def _fitted(images: Any, shape: tuple[int, ...]) -> np.ndarray:
    if len(shape) != 3:
        raise InputError(f"projection is for images, but this generator makes examples of shape {shape}")
    size, channels = (shape[0], shape[1]), shape[2]
    if not isinstance(images, str | os.PathLike):
        images = np.asarray(images)
        if images.dtype.kind == "f" and images.size and np.abs(images).max() < OVERSHOOT:
            images = images.clip(-1, 1)
        one = images.ndim == 2 or (images.ndim == 3 and images.shape[-1] <= max(channels, 4))
        images = images[None] if one else images
    elif str(images).lower().endswith(data.image_files.SUFFIXES + data.image_files.OTHER_SUFFIXES):
        images = np.stack([image for image, _ in data.Originals(images, channels)])
    loaded = data.load(images, size, channels)
    return loaded[np.arange(len(loaded))]


def _distance(loss: Any, shape: tuple[int, ...]) -> Any:
    if loss is None:
        loss = "perceptual" if min(shape[:2]) >= PERCEPTUAL_SIDE and shape[2] <= 4 else "pixel"
    if not hasattr(loss, "embed") and loss not in ("pixel", "perceptual"):
        raise InputError(f'loss must be "pixel", "perceptual" or a kgan.metrics.PerceptualDistance, got {loss!r}')
    return _vgg() if loss == "perceptual" else None if loss == "pixel" else loss


@functools.cache
def _vgg() -> Any:
    return metrics.PerceptualDistance()


def _nearest_samples(model: Any, targets: np.ndarray, labels: np.ndarray | None, space: str, count: int) -> Codes:
    """`count` codes for each target in turn."""
    seeds = range(max(int(np.clip(CANDIDATE_VALUES // targets[0].size, 16, 1024)), count))
    nearest: dict[int, Codes] = {}
    kinds = np.zeros(len(targets)) if labels is None else np.unique(labels, axis=0, return_inverse=True)[1].ravel()
    for rows in (np.flatnonzero(kinds == kind).tolist() for kind in np.unique(kinds)):
        candidates = sample(model, seeds, None if labels is None else labels[rows[:1]], space=space)
        examples = render(model, candidates).reshape(len(seeds), -1)
        lengths = np.einsum("ij,ij->i", examples, examples)
        nearest |= {row: candidates[np.argsort(lengths - 2 * examples @ targets[row].ravel())[:count]] for row in rows}
    return concatenate([nearest[row] for row in range(len(targets))])
