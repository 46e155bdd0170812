"""Makes the stored models and run of the present format: `python -m tests.stored.make`.

Run it once, when the format version rises. The files of earlier versions stay as they are.
"""

import shutil
import tempfile
import zipfile
from pathlib import Path

import keras
import numpy as np

import kgan
from kgan.models.saving import FORMAT_VERSION

SHAPE = (8, 8, 3)
PRESETS = {
    "GAN": ("fast", {"width": 2, "d_width": 2, "latent_dim": 4, "spectral_norm": True}),
    "WGAN": ("wgan", {"width": 2, "d_steps": 1}),
    "UnrolledGAN": ("unrolled", {"width": 4, "unroll_steps": 1}),
    "ProgressiveGAN": ("progan", {"width": 4, "latent_dim": 4, "stage_kimg": 0.003}),
    "StyleGAN": ("stylegan2", {"width": 4, "latent_dim": 4, "mapping_depth": 1, "augment": "ada(geometry=0, blits=0)"}),
    "Pix2Pix": ("pix2pix", {"width": 2, "patch_depth": 1}),
    "CycleGAN": ("cyclegan", {"width": 2, "blocks": 1, "patch_depth": 1, "pool_size": 3}),
}
RUN_OPTIONS = {"width": 2, "d_width": 2, "latent_dim": 4}


def pattern(count, phase=0):
    """Images that owe nothing to a random number generator, whose stream a later NumPy may change."""
    return np.sin(np.arange(count * np.prod(SHAPE)) * 0.37 + phase).round(2).reshape(count, *SHAPE).astype("float32")


def train_a_step(gan):
    sides = (pattern(4), pattern(4, 1)) if isinstance(gan, kgan.models.Translator) else (pattern(4),)
    gan.fit(*sides, batch_size=4, verbose=0)


def train_run(out, steps, **settings):
    data = kgan.data.load(pattern(8))
    return kgan.runs.train(kgan.presets.fast, data, out, kimg=steps * 4 / 1000, verbose=False, **settings)


def images_of(gan):
    return gan.translate(pattern(2, 2)) if isinstance(gan, kgan.models.Translator) else gan.generate(2, seed=0)


def pack(folder, archive):
    """A `.keras` file is mostly HDF5's padding, which an outer zip takes away."""
    with zipfile.ZipFile(archive, "x", zipfile.ZIP_LZMA) as packed:
        for path in sorted(folder.rglob("*")):
            packed.write(path, path.relative_to(folder))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, expected = Path(scratch), {}
        for family, (preset, options) in PRESETS.items():
            keras.utils.set_random_seed(0)
            gan = kgan.presets.get(preset).build(SHAPE, **options)
            train_a_step(gan)
            gan.save(folder / f"{family}.keras")
            expected[family] = images_of(gan)
            expected[f"{family}_state"] = fingerprint(gan)
        gan = train_run(folder / "run", 2, batch_size=4, precision="float32", options=RUN_OPTIONS, checkpoint_seconds=0)
        shutil.rmtree(folder / "run" / "tensorboard", ignore_errors=True)  # its files are named after the host
        np.savez(folder / "expected.npz", run=images_of(gan), **expected)
        pack(folder, Path(__file__).parent / f"format_{FORMAT_VERSION}.zip")


def fingerprint(gan):
    """The size of each variable, optimizers' included, in no particular order."""
    return np.sort([np.abs(variable.numpy()).sum(dtype="float64") for variable in gan.state_variables()])


if __name__ == "__main__":
    main()
