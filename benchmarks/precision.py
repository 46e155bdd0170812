"""What TFLite's lower precisions cost: the worst channel's PSNR against Keras, and the file's size.

python -m benchmarks.precision saved_models/fashion.keras runs/facades=photos/ sngan stylegan2

A case is a run, with source images after `=` for a translator, or a preset. A preset is built narrow, at 32x32, with
random weights. Its outputs then don't span [-1, 1], so its PSNR is taken against the range that they do span.
"""

import argparse
import tempfile
from typing import Any

import kgan  # isort: skip

import keras
import numpy as np

SHAPE = (32, 32, 3)
NARROW = {"width": 16, "d_width": 8, "latent_dim": 32, "depth": 6, "blocks": 3}


def untrained(name: str) -> tuple[Any, float]:
    """The model, and the dB that its outputs' range adds."""
    keras.utils.set_random_seed(0)
    preset = kgan.presets.get(name)
    options = {key: value for key, value in NARROW.items() if key in kgan.runs.options_of(preset)}
    gan = preset.build(SHAPE, 10 if name == "cgan" else 0, **options)
    if getattr(gan, "growth", None):
        gan.images_seen.assign(2**30)
        gan.grow()
    noise = np.random.default_rng(0).uniform(-1, 1, (4, *SHAPE))
    return gan, 20 * np.log10(
        np.ptp(gan.translate(noise) if hasattr(gan, "translate") else gan.generate(64, seed=0)) / 2
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+")
    parser.add_argument("--precisions", nargs="+", default=kgan.export.PRECISIONS[1:])
    parser.add_argument("--size", help="of a translator's sources")
    flags = parser.parse_args()
    for case in flags.cases:
        name, _, examples = case.partition("=")
        gan, gain = untrained(name) if name in kgan.presets.PRESETS else (kgan.load(name), 0.0)
        options = {"size": flags.size, "examples": examples or None} if hasattr(gan, "translate") else {}
        with tempfile.TemporaryDirectory() as folder:
            results = [gan.export(f"{folder}/g.tflite", precision=p, floor=0, **options) for p in flags.precisions]
        print(case, *(f"| {r.precision} {r.psnr + gain:.1f} dB, {r.size / 1e6:.2f} MB" for r in results), flush=True)


if __name__ == "__main__":
    main()
