"""Mode collapse and its cures, on a ring of Gaussians in the plane.

python recipes/ring.py ring.png
"""

import sys
from typing import Any

import keras
import numpy as np
from matplotlib import pyplot

import kgan

ANGLES = np.arange(8) * np.pi / 4
RING = 2 * np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
DEVIATION = 0.05
BATCH_SIZE = 128
FAMILIES: dict[str, dict[str, Any]] = {
    "non-saturating": {},
    "minimax": {"loss": "minimax"},
    "unrolled minimax": {"loss": "minimax", "unroll_steps": 5},
    "WGAN-GP": {"loss": "wasserstein", "penalties": ["gradient_penalty(0.1, one_sided=True)"], "d_steps": 2},
    "minibatch discrimination": {"minibatch": True},
    "relativistic + R1 + R2": {"loss": "relativistic", "penalties": ["r1(0.1)", "r2(0.1)"]},
}


def build_family(family: str, depth: int = 2, d_rate: float = 1e-3, beta: float = 0.5, average: bool = False) -> Any:
    """Every family gets the same networks and optimizers. By default the generator learns too fast for its rival."""
    training = dict(FAMILIES[family])
    minibatch = kgan.layers.MinibatchDiscrimination(8, 3) if training.pop("minibatch", False) else None
    gan = kgan.models.UnrolledGAN(  # with no steps to unroll, it is the plain GAN
        kgan.networks.mlp_generator((2,), latent_dim=16, width=64, depth=depth),
        kgan.networks.mlp_discriminator((2,), width=64, depth=depth, minibatch=minibatch),
        unroll_steps=training.pop("unroll_steps", 0),
        average=average,
    )
    g_optimizer, d_optimizer = (keras.optimizers.Adam(rate, beta, 0.99) for rate in (4e-3, d_rate))
    gan.compile(g_optimizer, d_optimizer, jit_compile=True, **training)
    return gan


def train(gan: kgan.models.GAN, centres: np.ndarray, steps: int = 3000) -> np.ndarray:
    """Trains for `steps` generator updates, and returns 2,500 samples."""
    rng = np.random.default_rng(0)
    points = rng.normal(rng.choice(centres, 100_000), DEVIATION).astype("float32")
    gan.fit(points, batch_size=BATCH_SIZE, steps_per_epoch=steps * gan.d_steps.steps, verbose=0)
    return gan.generate(2500, seed=0)


def draw(axes: Any, samples: np.ndarray, centres: np.ndarray, title: str) -> None:
    axes.scatter(*centres.T, s=110, facecolors="none", edgecolors="tab:red", linewidths=0.7)
    axes.scatter(*samples.T, s=3, alpha=0.4, linewidths=0)
    axes.set(title=title, xlim=(-2.7, 2.7), ylim=(-2.7, 2.7), xticks=[], yticks=[], aspect="equal")


if __name__ == "__main__":
    keras.utils.set_random_seed(0)
    figure, row = pyplot.subplots(1, len(FAMILIES), figsize=(15, 3), layout="constrained")
    for axes, family in zip(row, FAMILIES, strict=True):
        draw(axes, train(build_family(family), RING), RING, family)
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "ring.png")
