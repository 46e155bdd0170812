"""From seeds to codes, from one space to another, and from codes to images."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kgan.errors import InputError, require_seeds
from kgan.latent.codes import Codes, concatenate
from kgan.models import StyleGAN
from kgan.models.generative import Generative

SPACES = ("z", "w", "w+")


def space_of(model: Generative, space: str | None = None) -> str:
    """`space`, if the model has it. By default W for a style generator, and otherwise Z."""
    if not isinstance(model, Generative):
        raise InputError(f"a {type(model).__name__} has no latents to steer: use a model that makes images from noise")
    spaces = SPACES if isinstance(model, StyleGAN) else SPACES[:1]
    if space is None:
        return "w" if "w" in spaces else "z"
    if space.lower() not in spaces:
        raise InputError(f"this generator has no space {space!r}, only {', '.join(spaces)}: W needs a style generator")
    return space.lower()


def sample(
    model: Generative, seeds: Any, labels: Any = None, *, space: str | None = None, truncation: float = 1.0
) -> Codes:
    """The codes of the images that `generate` makes from each of `seeds`, with the same labels and truncation."""
    space, seeds = space_of(model, space), np.atleast_1d(seeds)
    if seeds.ndim != 1 or seeds.dtype.kind not in "iu" or not seeds.size:
        raise InputError(f"seeds must be one or more whole numbers, got {seeds.tolist()}")
    for seed in (seeds.min(), seeds.max()):
        require_seeds(int(seed))
    labels = seeds % model.num_classes if labels is None and model.num_classes else labels
    _, inputs = model.resolve(None, model.latents_of(seeds), labels, None)
    if model.num_classes:
        inputs[1] = inputs[1].reshape(-1, 1) == np.arange(model.num_classes)
    codes = to_space(model, Codes(*inputs), space)
    return codes if truncation == 1 else truncate(model, codes, truncation)


def to_space(model: Any, codes: Codes, space: str | None = None) -> Codes:
    """The same images' codes in a larger space: Z to W to W+. The way back is `project`."""
    space = space_of(model, space)
    _require_fit(model, codes)
    if SPACES.index(space) < SPACES.index(codes.space):
        raise InputError(f"codes in {codes.space.upper()} can't go back to {space.upper()}: project their images")
    if codes.space == "z" and space != "z":
        first_style = model.inference(lambda *inputs: model.mapping(*inputs)[:, :1], key="w")
        codes = Codes(model.in_chunks(first_style, codes.arrays))
    return codes.map(lambda w: np.repeat(w, model.mapping.num_styles, axis=1)) if codes.space != space else codes


def render(model: Any, codes: Codes, **controls: Any) -> np.ndarray:
    """One image for each code. A style generator also takes the `noise`, `shift` and `rotation` of `synthesize`."""
    if space_of(model) == "w":
        return model.synthesize(to_space(model, codes, "w+").values, **controls)
    if controls:
        raise InputError(f"only a style generator takes {' and '.join(controls)}")
    return model.in_chunks(model.inference(model.infer_blended), [to_space(model, codes).arrays])


def truncate(model: Any, codes: Codes, truncation: float) -> Codes:
    """What `generate`'s truncation does: scales z, or pulls towards the mean w, which for Z codes moves them to W."""
    amounts = model.truncations(truncation, len(codes))
    if space_of(model) == "z":
        return Codes(to_space(model, codes).values * truncation, codes.conditions)
    pull = model.inference(model.mapping.truncate)
    styles = model.in_chunks(pull, [to_space(model, codes, "w+").values, amounts])
    return Codes(styles[:, :1] if (styles == styles[:, :1]).all() else styles)


def mix(model: Any, codes: Codes, donors: Codes, layers: Sequence[int] | None = None) -> Codes:
    """Each code with each donor's styles at `layers`, code by code (Karras et al., 2019).

    The first layers set pose and shape, and the last ones colour. By default the donor gives the second half.
    """
    if space_of(model) == "z":
        raise InputError("only a style generator has styles to mix: use `interpolate` to blend this one's images")
    count = model.mapping.num_styles
    given = layer_mask(model, range(count // 2, count) if layers is None else layers)
    ours, theirs = (to_space(model, part, "w+").values for part in (codes, donors))
    return concatenate([Codes(np.where(given, theirs, styles)) for styles in ours])


def layer_mask(model: Any, layers: Sequence[int]) -> np.ndarray:
    """(num_styles, 1), true at `layers`."""
    space_of(model, "w+")
    styles = range(model.mapping.num_styles)
    if not len(layers) or any(layer not in styles for layer in layers):
        raise InputError(f"layers must lie from 0 to {styles[-1]}, got {layers}")
    return np.isin(styles, layers)[:, None]


def _require_fit(model: Any, codes: Codes) -> None:
    space_of(model, codes.space)
    expected: list[Any]
    if codes.space == "z":
        condition = (model.num_classes,) if model.num_classes else model.signature.condition_shape
        expected = [(model.latent_dim,), condition] if model.conditional else [(model.latent_dim,)]
    else:
        expected = [(1 if codes.space == "w" else model.mapping.num_styles, model.mapping.w_dim)]
    if (found := [x.shape[1:] for x in codes.arrays]) != expected:
        raise InputError(f"these codes are another generator's: this one's have shapes {expected}, not {found}")
