import numpy as np

from kgan.errors import require_positive
from kgan.metrics.kernel import Estimate
from kgan.metrics.samples import checked


def inception_score(logits: np.ndarray, splits: int = 10, seed: int | None = 0) -> Estimate:
    """How sure a classifier is of each sample, against how varied its answers are (Salimans et al., 2016).

    The samples are shuffled, since a split that holds only one class would score low. `seed=None` keeps their order.
    With few samples there are fewer splits, so that each has at least two.
    """
    require_positive(splits=splits)
    (logits,) = checked(2, logits=logits)
    count, splits = len(logits), min(splits, len(logits) // 2)
    order = np.arange(count) if seed is None else np.random.default_rng(seed).permutation(count)
    scores = []
    for split in range(splits):
        part = logits[order[split * count // splits : (split + 1) * count // splits]].astype("float64")
        chances = np.exp(part - part.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        scores.append(np.exp(_entropy(chances.mean(axis=0)) - _entropy(chances).mean()))
    return Estimate(float(np.mean(scores)), float(np.std(scores)))


def _entropy(chances: np.ndarray) -> np.ndarray:
    return -(chances * np.log(np.maximum(chances, np.finfo("float64").tiny))).sum(axis=-1)
