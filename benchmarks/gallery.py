"""The classic presets, trained on Fashion-MNIST for two minutes on one core: a score and a strip of samples for each.

python -m benchmarks.gallery --out docs/images

The options shrink each paper to that budget, so the scores show that a preset learns, not how the papers rank.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import kgan  # isort: skip

from benchmarks import machine
from benchmarks.cores import one_core_each

OPTIONS: dict[str, dict[str, Any]] = {
    "fast": {"width": 32, "augment": None},
    "gan": {"width": 512, "d_width": 120},
    "dcgan": {"width": 32, "learning_rate": 1e-3},
    "cgan": {"width": 32, "learning_rate": 1e-3},
    "lsgan": {"width": 32, "learning_rate": 1e-3},
    "fgan": {"width": 32, "learning_rate": 1e-3},
    "wgan": {"width": 32, "learning_rate": 1e-3, "early_kimg": 0.0, "d_steps": 2},
    "wgan_gp": {"width": 16, "learning_rate": 2e-3, "d_steps": 2, "g_batch_factor": 1},
    "sngan": {"width": 16, "d_width": 16, "learning_rate": 2e-3, "d_steps": 1, "g_batch_factor": 1},
    "unrolled": {"width": 16, "unroll_steps": 2, "d_learning_rate": 1e-3},
}
BATCH_SIZE = 32


def train(name: str, source: str, minutes: float, folder: Path) -> Path:
    options = OPTIONS[name] | {"average": True}
    settings: dict[str, Any] = {"batch_size": BATCH_SIZE, "minutes": minutes, "verbose": False}
    kgan.runs.train(kgan.presets.get(name), kgan.data.load(source), folder / name, options=options, **settings)
    return folder / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("presets", nargs="*", default=list(OPTIONS))
    parser.add_argument("--data", default=machine.FASHION)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--out", type=Path, default=Path("gallery"))
    flags = parser.parse_args()
    print(machine.describe())
    with tempfile.TemporaryDirectory() as folder:
        runs = list(one_core_each(train, [(name, flags.data, flags.minutes, Path(folder)) for name in flags.presets]))
        judge = kgan.metrics.Scorer(flags.data, "classifier", "fid", verbose=False)
        for run in runs:
            gan = kgan.load(run)
            samples = gan.generate(20, seed=0)
            kgan.data.save_image(kgan.data.grid(samples, columns=10), flags.out / f"{run.name}.png")
            seen, score = gan.images_seen.numpy() / 1000, judge(gan).fid
            print(f"{run.name:<9} {seen:.0f} kimg, {gan.skipped_updates} skipped, classifier FID {score:.2f}")


if __name__ == "__main__":
    main()
