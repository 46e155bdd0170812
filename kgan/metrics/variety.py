import numpy as np

from kgan.metrics.distances import nearest
from kgan.metrics.neighbours import thumbnails
from kgan.metrics.samples import checked


def diversity(*, real: np.ndarray, fake: np.ndarray) -> float:
    """How varied a batch of fake examples is, against a real one of its size: about 1 if as varied, 0 if all alike.

    It is the lesser of two ratios. That of the spreads falls when samples shrink to one point, and that of the
    distances between nearest neighbours also falls when they shrink to a few. The second counts by its square root,
    since it is also small for a young generator's blurs. It compares pixels, so it is cheap.
    """
    real, fake = checked(2, real=thumbnails(np.asarray(real)), fake=thumbnails(np.asarray(fake)))
    ratios = [of_fake / of_real for of_real, of_fake in zip(_sizes(real), _sizes(fake), strict=True) if of_real > 0]
    return float(min(ratios, default=1.0))


def _sizes(points: np.ndarray) -> tuple[float, float]:
    points = points.astype("float64")
    return np.sqrt(points.var(axis=0).sum()), np.sqrt(np.sqrt(nearest(points)[0]).mean())
