"""Scores that cover a set with balls, each reaching from a sample to its k-th nearest neighbour."""

from typing import NamedTuple

import numpy as np

from kgan.errors import require_positive
from kgan.metrics.distances import nearest, tiles
from kgan.metrics.samples import checked

PRECISION_NEIGHBOURS = 3
DENSITY_NEIGHBOURS = 5


class PrecisionAndRecall(NamedTuple):
    precision: float  # the share of fake samples inside some real ball
    recall: float  # the share of real samples inside some fake ball


class DensityAndCoverage(NamedTuple):
    density: float  # how many real balls hold a fake sample, on average, over k: about 1 for real samples
    coverage: float  # the share of real balls that hold a fake sample


def precision_recall(*, real: np.ndarray, fake: np.ndarray, k: int = PRECISION_NEIGHBOURS) -> PrecisionAndRecall:
    """Improved precision and recall (Kynkäänniemi et al., 2019): quality, and variety."""
    return PrecisionAndRecall(**manifold_scores(real, fake, precision_k=k))


def density_coverage(*, real: np.ndarray, fake: np.ndarray, k: int = DENSITY_NEIGHBOURS) -> DensityAndCoverage:
    """Density and coverage (Naeem et al., 2020), which outliers sway less than they do precision and recall."""
    return DensityAndCoverage(**manifold_scores(real, fake, density_k=k))


def manifold_scores(
    real: np.ndarray,
    fake: np.ndarray,
    precision_k: int | None = None,
    density_k: int | None = None,
    verbose: bool = False,
) -> dict[str, float]:
    """Each pair of scores that is given a k. Both together cost no more than precision and recall do."""
    ks = [k for k in (precision_k, density_k) if k is not None]
    require_positive(k=min(ks))
    real, fake = checked(max(ks) + 1, real=real, fake=fake)
    real_radii = nearest(real, k=max(ks), label="radii of real samples" if verbose else None)[0]
    if precision_k:
        fake_radii = nearest(fake, k=precision_k, label="radii of generated samples" if verbose else None)[0][:, -1]
    precise, recalled, covered = np.zeros(len(fake), bool), np.zeros(len(real), bool), np.zeros(len(real), bool)
    held = 0
    for rows, columns, tile in tiles(real, fake, "distances between the sets" if verbose else None):
        if precision_k:
            precise[columns] |= (tile <= real_radii[rows, precision_k - 1, None]).any(axis=0)
            recalled[rows] |= (tile <= fake_radii[columns]).any(axis=1)
        if density_k:
            inside = tile < real_radii[rows, density_k - 1, None]
            covered[rows] |= inside.any(axis=1)
            held += int(np.count_nonzero(inside))
    scores = {"precision": float(precise.mean()), "recall": float(recalled.mean())} if precision_k else {}
    if density_k:
        scores |= {"density": held / (density_k * len(fake)), "coverage": float(covered.mean())}
    return scores
