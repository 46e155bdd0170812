"""Trains small versions of the style presets on a set of photos, then scores them and draws their samples.

python -m benchmarks.style_gallery train stylegan2 --data flowers128.zip --minutes 8 --out runs/gallery
python -m benchmarks.style_gallery score --data flowers128.zip --out runs/gallery

The options shrink each paper to that budget, so the scores show that a preset learns, not how the papers rank.
"""

import argparse
from pathlib import Path
from typing import Any, NamedTuple

import kgan  # isort: skip

import keras
import numpy as np

SMALL = {"width": 64, "latent_dim": 128}
SECOND = SMALL | {"mapping_depth": 2, "gamma": 0.1, "learning_rate": 2.5e-3}
FOR_A_CPU = {"width": 32, "channel_base": 512, "latent_dim": 64, "gamma": 0.05, "learning_rate": 4e-3}
SNAPSHOT_KIMG = 100
COUNT = 2000


class Entry(NamedTuple):
    preset: str
    options: dict[str, Any]
    size: int = 32
    precision: str = "float32"
    images: int | None = None  # trains on only so many, and keeps snapshots
    batch_size: int = 32


ENTRIES = {
    "progan": Entry("progan", SMALL | {"stage_kimg": 10, "learning_rate": 2e-3}),
    "stylegan": Entry("stylegan", SECOND | {"stage_kimg": 12, "gamma": 0.3}),
    "stylegan2": Entry("stylegan2", SECOND | FOR_A_CPU, batch_size=16),
    "stylegan3_t": Entry("stylegan3_t", SECOND | {"depth": 6}, 32, "mixed_bfloat16"),
    "stylegan3_r": Entry("stylegan3_r", SECOND | {"depth": 6, "blur_kimg": 5}, 32, "mixed_bfloat16"),
    "r3gan": Entry("r3gan", {"width": 48, "horizon_kimg": 150, "learning_rate": 1e-3, "gamma": 0.2, "augment_p": 0.0}),
    "few_plain": Entry("stylegan2", SECOND | {"gamma": 0.01, "path_weight": 0.0}, images=1000),
    "few_ada": Entry(
        "stylegan2", SECOND | {"gamma": 0.01, "path_weight": 0.0, "augment": "ada(speed=1e5)"}, images=1000
    ),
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
    keras.config.set_dtype_policy(entry.precision)
    gan = build(entry)

    def report(epoch: int, logs: dict[str, float]) -> None:
        kimg = int(gan.images_seen.numpy()) // 1000
        print(name, kimg, "kimg", *(f"{key} {value:.3g}" for key, value in logs.items()), flush=True)
        if entry.images and kimg % SNAPSHOT_KIMG == 0:
            keep(gan, flags.out / f"{name}-{kimg}.npz")

    callbacks = [kgan.callbacks.Budget(flags.kimg, flags.minutes), keras.callbacks.LambdaCallback(on_epoch_end=report)]
    gan.fit(images, batch_size=entry.batch_size, steps_per_epoch=625, epochs=2**31, callbacks=callbacks, verbose=0)
    keep(gan, flags.out / f"{name}.npz")


def score(flags: argparse.Namespace) -> None:
    """Each generator against all the photos, at its own size."""
    scorers = {
        size: kgan.metrics.Scorer(
            kgan.data.load(flags.data, size), flags.features, "fid", count=COUNT, weights=flags.weights
        )
        for size in {ENTRIES[name].size for name in flags.names}
    }
    for size, scorer in scorers.items():
        print(f"untrained: {scorer(build(ENTRIES['stylegan2']._replace(size=size))).fid:.1f}")
    for name in flags.names:
        entry, paths = ENTRIES[name], [*sorted(flags.out.glob(f"{name}-*.npz")), flags.out / f"{name}.npz"]
        gan = build(entry)
        for path in paths:
            restore(gan, path)
            print(f"{name}, {gan.images_seen.numpy() / 1000:.0f} kimg: {scorers[entry.size](gan).fid:.1f}", flush=True)
        kgan.data.save_image(kgan.data.grid(gan.generate(24, seed=0), 12), flags.out / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["train", "score"])
    parser.add_argument("names", nargs="*", default=list(ENTRIES))
    parser.add_argument("--data", required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--minutes", type=float, default=8)
    parser.add_argument("--kimg", type=float)
    parser.add_argument("--features", default="classifier")
    parser.add_argument("--weights", help="the extractor's file, instead of the published one")
    flags = parser.parse_args()
    flags.out.mkdir(parents=True, exist_ok=True)
    if flags.action == "score":
        return score(flags)
    for name in flags.names:
        train(name, flags)
    return None


if __name__ == "__main__":
    main()
