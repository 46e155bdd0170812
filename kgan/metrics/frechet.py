import warnings

import numpy as np

from kgan.metrics.samples import checked, spans


def fid(*, real: np.ndarray, fake: np.ndarray) -> float:
    """The Fréchet distance between Gaussians fitted to two sets of feature vectors (Heusel et al., 2017).

    It is computed in float64, with unbiased covariances.
    """
    real, fake = checked(2, real=real, fake=fake)
    if (samples := min(len(real), len(fake))) <= real.shape[1]:
        warnings.warn(f"{samples} samples are few for {real.shape[1]} features: the distance is inflated", stacklevel=2)
    (real_mean, real_root), (fake_mean, fake_root) = _gaussian(real), _gaussian(fake)
    # The trace of the root of the covariances' product is a sum of singular values, so it is never complex.
    shared = _sum_of_singular_values(real_root @ fake_root.T)
    gap = np.square(real_mean - fake_mean).sum()
    return max(float(gap + np.square(real_root).sum() + np.square(fake_root).sum() - 2 * shared), 0.0)


def _gaussian(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and R such that R.T @ R is the covariance."""
    count, width = features.shape
    mean = features.mean(0, dtype="float64")
    if count <= width:
        return mean, (features - mean) / np.sqrt(count - 1)
    covariance = np.zeros((width, width))
    for rows in spans(count):
        centred = features[rows] - mean
        covariance += centred.T @ centred / (count - 1)
    try:
        return mean, np.linalg.cholesky(covariance).T
    except np.linalg.LinAlgError:  # some feature is constant, or follows from the others
        values, vectors = np.linalg.eigh(covariance)
        return mean, (vectors * np.sqrt(values.clip(0))).T


def _sum_of_singular_values(matrix: np.ndarray) -> float:
    """By way of eigenvalues, which is several times faster. The roots of those that are only rounding would add up."""
    squares = np.linalg.eigvalsh(matrix @ matrix.T if len(matrix) <= matrix.shape[1] else matrix.T @ matrix)
    return np.sqrt(squares[squares > max(squares[-1], 0) * np.finfo("float64").eps]).sum()
