"""Each paper as a module whose `build(image_shape, num_classes=0, **options)` returns a compiled model.

A preset is written as a recipe is, against the public names alone, so `kgan new` can hand out a copy of it. It may
set `BATCH_SIZE`, `KIMG` (the default length of a run) and `CONDITIONAL` for `kgan train`. A translator also
sets `load_data`, such as `kgan.data.load_pairs`.
"""

from types import ModuleType

from kgan.errors import InputError
from kgan.presets import (
    cgan,
    cyclegan,
    dcgan,
    fast,
    fgan,
    gan,
    lsgan,
    pix2pix,
    progan,
    r3gan,
    sngan,
    stylegan,
    stylegan2,
    stylegan3_r,
    stylegan3_t,
    unrolled,
    wgan,
    wgan_gp,
)

CLASSICS = (fast, gan, dcgan, cgan, lsgan, fgan, wgan, wgan_gp, sngan, unrolled)
STYLE_LINEAGE = (progan, stylegan, stylegan2, stylegan3_t, stylegan3_r, r3gan)
PRESETS = {module.__name__.rpartition(".")[2]: module for module in (*CLASSICS, *STYLE_LINEAGE, pix2pix, cyclegan)}


def get(name: str) -> ModuleType:
    if name not in PRESETS:
        raise InputError(f"unknown preset {name!r}: choose from {', '.join(PRESETS)}, or name a recipe.py")
    return PRESETS[name]
