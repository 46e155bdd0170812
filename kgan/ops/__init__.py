"""Pure functions of tensors."""

from kgan.ops.activation import activate
from kgan.ops.convolutions import BOX, convolve, grouped_convolve, modulated_convolve
from kgan.ops.filter_design import lowpass
from kgan.ops.filters import BINOMIAL, blur, downsample, fir, upsample
from kgan.ops.finite import all_finite, global_norm
from kgan.ops.latents import PRIORS, latents_from_seeds, random_latents
from kgan.ops.resample import pool, repeat
from kgan.ops.warp import interpolate, pixels_at

__all__ = [
    "BINOMIAL",
    "BOX",
    "PRIORS",
    "activate",
    "all_finite",
    "blur",
    "convolve",
    "downsample",
    "fir",
    "global_norm",
    "grouped_convolve",
    "interpolate",
    "latents_from_seeds",
    "lowpass",
    "modulated_convolve",
    "pixels_at",
    "pool",
    "random_latents",
    "repeat",
    "upsample",
]
