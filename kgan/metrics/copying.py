"""Whether a generator copies its training set, which every other score rewards."""

from typing import NamedTuple

import numpy as np

from kgan.metrics.distances import nearest
from kgan.metrics.samples import checked

NEIGHBOURS = 6
UNUSUAL = 0.01  # a sample is a copy if it is closer to a training image than all but this share of held-out ones,
PLAINLY_CLOSE = 0.25  # or if its ratio is below this: near-duplicates in the data would otherwise hide every copy
LEAST_EXCESS = 0.02
LEAST_SIGMAS = 3


class Copying(NamedTuple):
    copied: float  # the share of fake samples that are unusually close to one training sample
    expected: float  # that share among held-out samples
    memorised: bool  # whether the first is above the second by more than chance, and by 2% or more
    closeness: np.ndarray  # each fake sample's ratio: 0 for an exact copy
    nearest: np.ndarray  # each fake sample's nearest training samples, as (count, 6) rows of `train`


def memorisation(*, train: np.ndarray, fake: np.ndarray, held_out: np.ndarray | None = None) -> Copying:
    """Compares how close fake samples come to the training set with how close real, held-out ones come.

    Closeness is the distance to the nearest training sample over the mean distance to the next five. Plain distances
    would also be small for a generator that makes typical samples and copies none. Without `held_out`, each training
    sample is held out from the others in turn.
    """
    checked(NEIGHBOURS + 1, train=train)
    train, fake, *others = checked(2, train=train, fake=fake, **({} if held_out is None else {"held_out": held_out}))
    # Exact duplicates count once, or an image that the set holds six times could be copied unnoticed.
    distinct = np.sort(list({hash(row.tobytes()): index for index, row in enumerate(train)}.values()))
    if len(distinct) < len(train):
        (train,) = checked(NEIGHBOURS + 1, distinct_train=train[distinct])
    distances, indices = nearest(fake, train, NEIGHBOURS)
    usual = _closeness((nearest(others[0], train, NEIGHBOURS) if others else nearest(train, k=NEIGHBOURS))[0])
    closeness, limit = _closeness(distances), max(np.quantile(usual, UNUSUAL), PLAINLY_CLOSE)
    copied, expected = float(np.mean(closeness < limit)), float(np.mean(usual < limit))
    pooled = (copied * len(fake) + expected * len(usual)) / (len(fake) + len(usual))
    chance = LEAST_SIGMAS * np.sqrt(pooled * (1 - pooled) * (1 / len(fake) + 1 / len(usual)))
    return Copying(copied, expected, bool(copied - expected > max(chance, LEAST_EXCESS)), closeness, distinct[indices])


def _closeness(squared: np.ndarray) -> np.ndarray:
    distances = np.sqrt(squared)
    return distances[:, 0] / np.maximum(distances[:, 1:].mean(axis=1), 1e-30)
