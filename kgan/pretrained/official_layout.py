"""From the names and layouts of NVIDIA's `state_dict`s to the kit's networks."""

import re
from typing import Any

import keras
import numpy as np

from kgan.errors import InputError
from kgan.layers import FilteredLeakyReLU
from kgan.ops import BINOMIAL
from kgan.pretrained.official import Official, Weights
from kgan.pretrained.transfers import named_weights

RENAMES = [  # applied in turn
    (r"^synthesis\.L(\d+)_\d+_\d+", r"synthesis.layer\1"),
    (r"^synthesis\.input\.weight", "synthesis.input.mixing.weight"),
    (r"\.const$", ".const.value"),
    (r"(^|\.)(b\d+)\.", r"\1\2_"),
    (r"weight$", "kernel"),
    (r"w_avg$", "mean_w"),
    (r"freqs$", "frequencies"),
    (r"magnitude_ema$", "mean_square"),
    (r"noise_const$", "noise.stored"),
    (r"noise_strength$", "noise.strength"),
    (r"\.", "/"),
]


def load_official(official: Official, model: Any) -> None:
    """Sets the networks of a model that was built to `official`'s settings. Every weight must find its place."""
    _load(model.generator, _renamed(official.generator))
    if official.discriminator:
        values = {name.replace("mapping/", "mapping_"): x for name, x in _renamed(official.discriminator).items()}
        kernel = values["b4_fc/kernel"]  # it follows a flattening of (channels, 4, 4)
        values["b4_fc/kernel"] = kernel.reshape(-1, 16, kernel.shape[1]).swapaxes(0, 1).reshape(kernel.shape)
        _load(model.discriminator, values)
    model.reset_average()


def _renamed(weights: Weights) -> Weights:
    renamed = {}
    for name, x in weights.items():
        if name.endswith("weight"):
            x = x.transpose(*range(2, x.ndim), 1, 0)
        elif name.endswith("const"):
            x = x[..., None] if name.endswith("noise_const") else x.transpose(1, 2, 0)
        for pattern, replacement in RENAMES:
            name = re.sub(pattern, replacement, name)
        renamed[name] = x
    return renamed


def _load(network: keras.Model, values: Weights) -> None:
    weights = dict(named_weights(network))
    for name, value in values.items():
        if name.endswith("_filter"):
            _check_filter(network, name, value)
        elif name not in weights or tuple(weights[name].shape) != value.shape:
            raise InputError(f"the {network.name}'s {name}, {value.shape}, has no place in the papers' architecture")
        elif not np.isfinite(value).all():
            raise InputError(f"the {network.name}'s {name} holds NaN or infinity")
        else:
            weights.pop(name).assign(value)
    if weights:
        raise InputError(
            f"the file lacks the {network.name}'s {next(iter(weights))}, which the papers' architecture has"
        )


def _check_filter(network: keras.Model, name: str, value: np.ndarray) -> None:
    """Filters are computed, not stored, so the file's must be the same."""
    expected = np.outer(BINOMIAL, BINOMIAL) / 64
    if not name.endswith("resample_filter"):
        _, index, kind = name.split("/")
        layer: FilteredLeakyReLU = network.get_layer("synthesis").get_layer(f"{index}_activation")
        expected = layer.up_taps if kind == "up_filter" else layer.down_taps
    if expected.shape != value.shape or not np.allclose(value, expected, atol=1e-3):
        raise InputError(f"the {network.name}'s {name} is not the papers' filter, and only those can be imported")
