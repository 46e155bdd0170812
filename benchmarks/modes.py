"""Modes covered on a ring of 8 Gaussians and a 5x5 grid, by each family of `recipes/ring.py`, over five seeds.

python -m benchmarks.modes --picture modes.png

A sample is good if it lies within three deviations of a centre. A mode is covered if its good samples are at least
a tenth of an equal share of all samples.
"""

import argparse
import itertools
from typing import Any

import keras
import numpy as np
from matplotlib import pyplot

from benchmarks.cores import one_core_each
from recipes import ring

GRID = np.array(list(itertools.product(range(-2, 3), repeat=2)), float)
MIXTURES: dict[str, tuple[np.ndarray, int, dict[str, Any]]] = {  # centres, generator updates, settings
    "ring": (ring.RING, 3000, {}),
    "grid": (GRID, 5000, {"depth": 3, "d_rate": 4e-3, "beta": 0.0, "average": True}),
}
SEEDS = range(5)


def coverage(samples: np.ndarray, centres: np.ndarray) -> tuple[int, float]:
    """The number of modes covered, and the share of good samples."""
    good = np.linalg.norm(samples[:, None] - centres, axis=2) < 3 * ring.DEVIATION
    return int(np.sum(good.mean(axis=0) >= 0.1 / len(centres))), float(good.any(axis=1).mean())


def every_seed(mixture: str, family: str) -> list[np.ndarray]:
    centres, steps, settings = MIXTURES[mixture]
    gan, samples = ring.build_family(family, **settings), []
    for seed in SEEDS:
        keras.utils.set_random_seed(seed)
        fresh = ring.build_family(family, **settings)
        for variable, start in zip(gan.state_variables(), fresh.state_variables(), strict=True):
            variable.assign(start)  # so that the step is compiled only once
        samples.append(ring.train(gan, centres, steps))
    return samples


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", default="modes.png", help="shows each family's worst seed")
    flags = parser.parse_args()
    cells = list(itertools.product(MIXTURES, ring.FAMILIES))
    figure, panels = pyplot.subplots(len(MIXTURES), len(ring.FAMILIES), figsize=(15, 5.4), layout="constrained")
    for (mixture, family), axes, samples in zip(cells, panels.flat, one_core_each(every_seed, cells), strict=True):
        centres = MIXTURES[mixture][0]
        modes, good = zip(*(coverage(points, centres) for points in samples), strict=True)
        print(f"{mixture:<6}{family:<26}modes {modes}  good {np.mean(good):.0%}", flush=True)
        ring.draw(axes, samples[int(np.argmin(modes))], centres, f"{family}: {min(modes)}")
    figure.savefig(flags.picture, dpi=75)


if __name__ == "__main__":
    main()
