"""Untrained presets in which every weight matters."""

import numpy as np

from tests.presets.tiny import build


def perturbed(gan):
    """Moves biases, noise strengths, batch statistics and the like off the values that would hide a mistake."""
    rng = np.random.default_rng(0)
    for weight in (weight for network in gan.g_player.networks for weight in network.weights):
        if weight.dtype == "float32" and weight.name not in ("transform", "frequencies"):
            value = weight.numpy()
            if weight.name in ("moving_variance", "mean_square", "fade"):
                weight.assign(value * rng.uniform(0.3, 1, value.shape))
            else:
                weight.assign(value + rng.normal(0, 0.1, value.shape))
    return gan


def tiny(name):
    return perturbed(build(name))
