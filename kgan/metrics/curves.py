"""Precision and recall for distributions (Sajjadi et al., 2018)."""

from typing import NamedTuple

import numpy as np

from kgan.errors import require_positive
from kgan.metrics.samples import checked, subset

ANGLES = 1001
CLUSTERS = 20
SEEDINGS = 10
BATCH = 1024
STEPS = 50


class Curve(NamedTuple):
    """Every pair of precision and recall that can be had at once."""

    precision: np.ndarray
    recall: np.ndarray

    def f_score(self, beta: float) -> float:
        """The curve's best F score. The paper sums up recall with a `beta` of 8, and precision with 1/8."""
        weighted = np.maximum(beta**2 * self.precision + self.recall, 1e-10)
        return float(((1 + beta**2) * self.precision * self.recall / weighted).max())


def prd(*, real: np.ndarray, fake: np.ndarray, clusters: int = CLUSTERS, runs: int = 10, seed: int = 0) -> Curve:
    """Clusters both sets together and compares their shares of each cluster. The curve is the mean of `runs`.

    The larger set is cut at random to the other's size, or it would choose the clusters.
    """
    require_positive(clusters=clusters, runs=runs)
    real, fake = checked(max(clusters, 2), real=real, fake=fake)
    count, rng = min(len(real), len(fake)), np.random.default_rng(seed)
    sides = [(side, subset(len(side), count, seed)) for side in (real, fake)]
    curves = []
    for _ in range(runs):
        centres = _k_means(sides, clusters, rng)
        shares = (np.bincount(_assign(side, centres)[rows], minlength=clusters) / count for side, rows in sides)
        curves.append(curve_of_shares(*shares))
    return Curve(*np.mean(curves, axis=0))


def curve_of_shares(real: np.ndarray, fake: np.ndarray) -> Curve:
    """The curve of two distributions over the same few states."""
    slopes = np.tan(np.linspace(1e-10, np.pi / 2 - 1e-10, ANGLES))
    precision = np.minimum(slopes[:, None] * real, fake).sum(axis=1)
    return Curve(precision.clip(0, 1), (precision / slopes).clip(0, 1))


def _k_means(sides: list[tuple[np.ndarray, np.ndarray]], clusters: int, rng: np.random.Generator) -> np.ndarray:
    """Mini-batch k-means (Sculley, 2010), from the best of several k-means++ seedings."""

    def draw() -> np.ndarray:
        size = min(BATCH // 2, len(sides[0][1]))
        return np.concatenate([side[rng.choice(rows, size, replace=False)] for side, rows in sides])

    points = draw()
    products = (centred := points - points.mean(0)) @ centred.T
    distances = np.maximum(products.diagonal() + products.diagonal()[:, None] - 2 * products, 0).astype("float64")
    seedings = [_seeding(distances, clusters, rng) for _ in range(SEEDINGS)]
    centres = points[min(seedings, key=lambda chosen: distances[chosen].min(axis=0).sum())]
    seen = np.zeros((clusters, 1), points.dtype)
    for _ in range(STEPS):
        points = draw()
        members = np.eye(clusters, dtype=points.dtype)[_assign(points, centres)].T
        seen += (counts := members.sum(axis=1, keepdims=True))
        centres += (members @ points - counts * centres) / np.maximum(seen, 1)
    return centres


def _seeding(distances: np.ndarray, clusters: int, rng: np.random.Generator) -> list[int]:
    chosen = [int(rng.integers(len(distances)))]
    for _ in range(clusters - 1):
        gaps = distances[chosen].min(axis=0) + 1e-30
        chosen.append(int(rng.choice(len(gaps), p=gaps / gaps.sum())))
    return chosen


def _assign(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (np.square(centres).sum(axis=1) - 2 * (points @ centres.T)).argmin(axis=1)
