"""Trains small versions of the style presets on a set of photos, then scores them and draws their samples.

python -m benchmarks.style_gallery train stylegan2 --data flowers128.zip --out runs/gallery
python -m benchmarks.style_gallery score --data flowers128.zip --out runs/gallery

The options shrink each paper to that budget, so the scores show that a preset learns, not how the papers rank.
"""

import argparse
import time
from pathlib import Path
from typing import Any, NamedTuple

import kgan  # isort: skip

import keras
import numpy as np

SMALL = {"width": 32, "channel_base": 512, "latent_dim": 64}
STYLED = SMALL | {"mapping_depth": 2, "gamma": 0.05, "learning_rate": 4e-3}
ALIAS_FREE = STYLED | {"width": 16, "channel_base": 384, "d_width": 32, "depth": 4, "d_learning_rate": 4e-3}
FEW = STYLED | {"d_width": 48, "channel_base": 512, "d_channel_base": 512, "gamma": 0.002, "path_weight": 0.0}
BATCH_SIZE = 16
SNAPSHOT_KIMG = 40
COUNT = 2000


class Entry(NamedTuple):
    preset: str
    options: dict[str, Any]
    kimg: float
    size: int = 32
    images: int | None = None  # trains on only so many, and keeps snapshots


ENTRIES = {
    "progan": Entry("progan", SMALL | {"stage_kimg": 5, "learning_rate": 4e-3}, 50),
    "stylegan": Entry("stylegan", STYLED | {"stage_kimg": 6}, 44),
    "stylegan2": Entry("stylegan2", STYLED, 50),
    "stylegan3_t": Entry("stylegan3_t", ALIAS_FREE, 18),
    "stylegan3_r": Entry(
        "stylegan3_r", ALIAS_FREE | {"width": 12, "channel_base": 256, "d_channel_base": 384, "blur_kimg": 1}, 16
    ),
    "r3gan": Entry(
        "r3gan", {"width": 8, "horizon_kimg": 24, "learning_rate": 3e-3, "gamma": 0.1, "augment_p": 0.0}, 24
    ),
    "few_plain": Entry("stylegan2", FEW, 160, 16, images=1000),
    "few_ada": Entry("stylegan2", FEW | {"augment": "ada(speed=1e5)"}, 160, 16, images=1000),
}


def build(entry: Entry) -> Any:
    keras.utils.set_random_seed(0)
    return kgan.presets.get(entry.preset).build((entry.size, entry.size, 3), **entry.options)


def keep(gan: Any, path: Path) -> None:
    """Only the averaged generator, which is a tenth of the model."""
    with gan.averaged():
        np.savez(path, *[weight.numpy() for weight in gan.generator.weights], images=gan.images_seen.numpy())


def restore(gan: Any, path: Path) -> Any:
    stored = np.load(path)
    gan.generator.set_weights([stored[f"arr_{index}"] for index in range(len(stored) - 1)])
    gan.images_seen.assign(stored["images"])
    return gan


def train(name: str, flags: argparse.Namespace) -> None:
    entry = ENTRIES[name]
    images = kgan.data.load(flags.data, entry.size)[:]
    images = images[np.random.default_rng(0).permutation(len(images))[: entry.images]]
    gan = build(entry)

    def report(epoch: int, logs: dict[str, float]) -> None:
        kimg = int(gan.images_seen.numpy()) // 1000
        print(
            name,
            kimg,
            f"kimg in {time.process_time():.0f} s",
            *(f"{key} {value:.3g}" for key, value in logs.items()),
            flush=True,
        )
        if entry.images and kimg % SNAPSHOT_KIMG == 0:
            keep(gan, flags.out / f"{name}-{kimg}.npz")

    callbacks = [kgan.callbacks.Budget(entry.kimg), keras.callbacks.LambdaCallback(on_epoch_end=report)]
    gan.fit(images, batch_size=BATCH_SIZE, steps_per_epoch=625, epochs=2**31, callbacks=callbacks, verbose=0)
    keep(gan, flags.out / f"{name}.npz")


def score(flags: argparse.Namespace) -> None:
    """Each generator against the photos, at its own size. An untrained one shows where the scores start."""
    scorers = {
        size: kgan.metrics.Scorer(kgan.data.load(flags.data, size), "classifier", "fid", count=COUNT, verbose=False)
        for size in {ENTRIES[name].size for name in flags.names}
    }
    for name in flags.names:
        entry, paths = ENTRIES[name], [*sorted(flags.out.glob(f"{name}-*.npz")), flags.out / f"{name}.npz"]
        gan = build(entry)
        print(f"{name}, untrained: {scorers[entry.size](gan).fid:.0f}")
        for path in paths:
            restore(gan, path)
            print(f"{name}, {gan.images_seen.numpy() / 1000:.0f} kimg: {scorers[entry.size](gan).fid:.0f}", flush=True)
        kgan.data.save_image(kgan.data.grid(gan.generate(24, seed=0), 12), flags.out / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["train", "score"])
    parser.add_argument("names", nargs="*", default=list(ENTRIES))
    parser.add_argument("--data", required=True)
    parser.add_argument("--out", type=Path, required=True)
    flags = parser.parse_args()
    flags.out.mkdir(parents=True, exist_ok=True)
    if flags.action == "score":
        return score(flags)
    for name in flags.names:
        train(name, flags)
    return None


if __name__ == "__main__":
    main()
