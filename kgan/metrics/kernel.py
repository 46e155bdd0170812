from typing import NamedTuple

import numpy as np

from kgan.errors import InputError
from kgan.metrics.samples import checked, spans


class Estimate(NamedTuple):
    """A score's mean over subsets of the samples, and its standard deviation among them."""

    mean: float
    std: float


def kid(*, real: np.ndarray, fake: np.ndarray, subsets: int = 100, subset_size: int = 1000, seed: int = 0) -> Estimate:
    """The kernel distance (Bińkowski et al., 2018): the squared MMD under the kernel (x . y / width + 1) ** 3.

    It is unbiased at any sample count, and so can be a little below 0. Subsets shrink to the smaller set's size.
    """
    if subsets < 1 or subset_size < 2:
        raise InputError(f"KID needs at least 1 subset of at least 2 samples, got {subsets} of {subset_size}")
    real, fake = checked(2, real=real, fake=fake)
    size, rng = min(subset_size, len(real), len(fake)), np.random.default_rng(seed)
    real_rows, fake_rows = (
        np.stack([rng.choice(len(side), size, replace=False) for _ in range(subsets)]) for side in (real, fake)
    )
    within = _kernel_sums(real, real_rows, real, real_rows) + _kernel_sums(fake, fake_rows, fake, fake_rows)
    values = within / (size * (size - 1)) - 2 * _kernel_sums(real, real_rows, fake, fake_rows) / size**2
    return Estimate(float(values.mean()), float(values.std()))


def _kernel_sums(x: np.ndarray, x_rows: np.ndarray, y: np.ndarray, y_rows: np.ndarray) -> np.ndarray:
    """For each subset, the kernel's sum over its pairs. A set against itself leaves out each sample's own pair."""
    same = x_rows is y_rows
    if len(x) * len(y) > x_rows.size * y_rows.shape[1]:
        return np.array([_kernel(x[a], None if same else y[b]).sum() for a, b in zip(x_rows, y_rows, strict=True)])
    # The subsets overlap so much that it is cheaper to evaluate every pair once.
    in_x, in_y = _membership(x_rows, len(x)), _membership(y_rows, len(y))
    sums = np.zeros(len(x_rows))
    for rows in spans(len(x)):
        for columns in spans(len(y)):
            kernel = _kernel(x[rows], None if same and rows == columns else y[columns])
            sums += np.einsum("sc,sc->s", in_x[:, rows] @ kernel, in_y[:, columns])
    return sums


def _kernel(x: np.ndarray, y: np.ndarray | None) -> np.ndarray:
    """Without `y`, that of `x` with itself, with zeros on the diagonal."""
    base = (x @ (x if y is None else y).T).astype("float64") / x.shape[1] + 1
    if y is None:
        np.fill_diagonal(base, 0)
    return base * base * base


def _membership(rows: np.ndarray, count: int) -> np.ndarray:
    table = np.zeros((len(rows), count))
    np.put_along_axis(table, rows, 1, axis=1)
    return table
