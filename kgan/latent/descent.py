"""Gradient descent on codes, on the schedule of StyleGAN2's projector (Karras et al., 2020)."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops

from kgan import backend
from kgan.backend import Tensor
from kgan.latent.codes import Codes, concatenate

PEAK_RATE = 0.4  # in standard deviations of the codes, as is the jitter
JITTER = 0.05
LEAST_DEVIATION = 0.2  # of an axis, next to the typical one: real images lie a little off the generator's own
PERCEPTUAL_WEIGHT = 0.1


class Descent:
    """Adam in coordinates where `population` is white, so that one rate suits every axis of any generator.

    The loss is the mean squared error, plus a perceptual `distance` if any, plus a Gaussian prior on the code
    that weighs as much as the remaining mismatch does. So it vanishes for an image that the generator can make.
    """

    def __init__(self, model: Any, population: Codes, distance: Any, progress: Callable[[float], None]) -> None:
        values = population.values.reshape(len(population), -1)
        variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(values, rowvar=False)))
        deviations = np.sqrt(np.maximum(variances, LEAST_DEVIATION**2 * variances.mean() + 1e-12))
        self.centre = values.mean(axis=0)
        self.colouring = ((axes * deviations) @ axes.T).astype("float32")
        self.whitening = ((axes / deviations) @ axes.T).astype("float32")
        self.bound = 1.0 if population.space == "z" and model.prior == "uniform" else np.inf
        self.smallest = model.smallest_chunk
        self.largest = int(np.clip(model.chunk_values // 4 // math.prod(model.signature.shape), 1, 256))
        self.embed = model.inference(functools.partial(_embedded, distance), key=("embed", distance))
        self.gradient = model.inference(functools.partial(_gradient, model, distance), key=("project", distance))
        self.progress = progress
        self.expect(1)

    def expect(self, work: int) -> None:
        """Says how many steps of single codes are to come, for `progress`."""
        self.work, self.done = work, 0

    def run(self, codes: Codes, targets: np.ndarray, steps: int) -> tuple[Codes, np.ndarray]:
        """The best codes that were met, and their losses. Each target has an equal run of `codes`, in turn."""
        size = max(math.ceil(len(codes) / math.ceil(len(codes) / self.largest)), self.smallest)
        found, losses = [], []
        for start in range(0, len(codes), size):
            rows = np.minimum(np.arange(start, start + size), len(codes) - 1)  # padded, so that one shape is compiled
            owners = rows // (len(codes) // len(targets))
            best, lowest = self._descend(codes[rows], targets[owners], steps, len(set(rows)))
            found.append(best)
            losses.append(lowest)
        return concatenate(found)[: len(codes)], np.concatenate(losses)[: len(codes)]

    def _descend(self, codes: Codes, targets: np.ndarray, steps: int, count: int) -> tuple[Codes, np.ndarray]:
        goal, rng = self.embed(targets), np.random.default_rng(0)
        white = (codes.values - self.centre) @ self.whitening
        prior_weight = white.shape[-1] / white[0].size / targets[0].size
        best, lowest = codes.values.copy(), np.full(len(codes), np.inf)
        momentum = energy = np.zeros_like(white)
        for step in range(steps):
            time = step / steps
            tried = white + rng.normal(size=white.shape[1:]) * JITTER * max(1 - time / 0.75, 0) ** 2 * (step > 0)
            values = (tried.astype("float32") @ self.colouring + self.centre).clip(-self.bound, self.bound)
            losses, slope = map(ops.convert_to_numpy, self.gradient(values, codes.arrays[1:], goal))
            slope = slope @ self.colouring + 2 * prior_weight * (tried.T * losses).T
            losses = losses * np.exp(prior_weight * np.square(tried).reshape(len(tried), -1).sum(axis=1))
            best[losses < lowest], lowest = values[losses < lowest], np.fmin(losses, lowest)

            momentum, energy = 0.9 * momentum + 0.1 * slope, 0.99 * energy + 0.01 * slope**2
            rate = PEAK_RATE * min((step + 1) / steps / 0.05, 1) * (1 - math.cos(math.pi * min(4 - 4 * time, 1))) / 2
            rate *= math.sqrt(1 - 0.99 ** (step + 1)) / (1 - 0.9 ** (step + 1))
            white = white - rate * momentum / (np.sqrt(energy) + 1e-12)
            if self.bound < np.inf:
                white = (
                    (white @ self.colouring + self.centre).clip(-self.bound, self.bound) - self.centre
                ) @ self.whitening
            self.done += count
            self.progress(self.done / self.work)
        return Codes(best, codes.conditions), lowest


def _embedded(distance: Any, images: Tensor) -> Tensor:
    """Vectors whose squared distance is the loss."""
    size = math.prod(images.shape[1:])
    pixels = ops.reshape(images, (-1, size)) / math.sqrt(size)
    if distance is None:
        return pixels
    return ops.concatenate([pixels, math.sqrt(PERCEPTUAL_WEIGHT) * distance.embed(images)], axis=1)


def _gradient(model: Any, distance: Any, values: Tensor, conditions: list[Tensor], goal: Tensor) -> list[Tensor]:
    def losses_of(values: Tensor) -> Tensor:
        if len(values.shape) == 2:
            images = model.infer_blended([values, *conditions])
        else:
            images = model.infer_images(ops.repeat(values, model.mapping.num_styles // values.shape[1], axis=1))
        # Targets are clipped, so images are too. The gradient passes, or a pixel that overshot could never come back.
        images += ops.stop_gradient(ops.clip(images, -1.0, 1.0) - images)
        return ops.sum(ops.square(_embedded(distance, images) - goal), axis=1)

    losses, pullback = backend.differentiate(losses_of, values)
    return [losses, pullback(ops.ones_like(losses))[0]]
