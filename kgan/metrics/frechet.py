import warnings

import numpy as np

from kgan.errors import InputError


def fid(*, real: np.ndarray, fake: np.ndarray) -> float:
    """The Fréchet distance between Gaussians fitted to two sets of feature vectors (Heusel et al., 2017).

    It is computed in float64, with unbiased covariances.
    """
    real, fake = np.asarray(real, "float64"), np.asarray(fake, "float64")
    if real.ndim != 2 or real.shape[1:] != fake.shape[1:]:
        raise InputError(f"expected two (samples, features) arrays of equal width, got {real.shape} and {fake.shape}")
    if not (np.isfinite(real).all() and np.isfinite(fake).all()):
        raise InputError("the features hold NaN or infinity")
    if (samples := min(len(real), len(fake))) < 2:
        raise InputError(f"a covariance needs at least 2 samples on each side, got {samples}")
    if samples <= real.shape[1]:
        warnings.warn(f"{samples} samples are few for {real.shape[1]} features: the distance is inflated", stacklevel=2)
    real_root, fake_root = _covariance_root(real), _covariance_root(fake)
    # The trace of the root of the covariances' product is a sum of singular values, so it is never complex.
    shared = np.linalg.svd(real_root @ fake_root.T, compute_uv=False).sum()
    gap = np.square(real.mean(0) - fake.mean(0)).sum()
    return max(float(gap + np.square(real_root).sum() + np.square(fake_root).sum() - 2 * shared), 0.0)


def _covariance_root(features: np.ndarray) -> np.ndarray:
    """R such that R.T @ R is the covariance."""
    return np.linalg.qr(features - features.mean(0), mode="r") / np.sqrt(len(features) - 1)
