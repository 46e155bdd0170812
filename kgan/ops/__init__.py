"""Pure functions of tensors."""

from kgan.ops.finite import all_finite, global_norm
from kgan.ops.latents import PRIORS, latents_from_seeds, random_latents
from kgan.ops.resample import pool, repeat

__all__ = ["PRIORS", "all_finite", "global_norm", "latents_from_seeds", "pool", "random_latents", "repeat"]
