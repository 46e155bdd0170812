"""Directions in a latent space: from examples, from labels, or from the generator alone."""

from collections.abc import Iterator, Sequence
from typing import Any

import keras
import numpy as np

from kgan.errors import InputError
from kgan.latent.codes import Codes, concatenate
from kgan.latent.spaces import layer_mask, render, sample, space_of, to_space
from kgan.models.generative import Generative
from kgan.models.network_tools import children_of, declared_inputs

SAMPLES = 4096
MOST_FEATURES = 1024  # values of an image that its principal components are found in
CHUNK = 128


def direction_between(having: Codes, lacking: Codes) -> Codes:
    """The mean code of examples that have an attribute, less that of examples without (Radford et al., 2016)."""
    return having.mean() - lacking.mean()


def direction_from_labels(codes: Codes, labels: Any) -> Codes:
    """How the codes change with a label or a score, by least squares. For yes and no it is `direction_between`."""
    labels = np.asarray(labels)
    if labels.shape != (len(codes),) or labels.dtype.kind not in "biuf" or not labels.std() > 0:
        raise InputError(f"expected {len(codes)} finite numbers or booleans, not all equal, got shape {labels.shape}")
    return (codes * ((labels - labels.mean()) / labels.var())).mean()


def edit(
    model: Generative,
    codes: Codes,
    direction: Codes,
    amounts: Any = 1.0,
    *,
    layers: Sequence[int] | None = None,
    keep_class: bool = False,
) -> Codes:
    """Each code moved along one direction by each of `amounts`, code by code.

    `layers` moves only those styles. `keep_class` leaves out the change of condition that a direction may hold.
    """
    if len(direction) != 1:
        raise InputError(f"edit takes one direction, got {len(direction)}: choose one, as in directions[0]")
    if layers is not None:
        mask = layer_mask(model, layers)
        if direction.space == "z":
            raise InputError("only a direction in W can be kept to some layers")
        direction = Codes(direction.values * mask)
    if keep_class and direction.conditions is not None:
        direction = Codes(direction.values, np.zeros_like(direction.conditions))
    moves = direction * amounts
    codes = to_space(model, codes, "w") if codes.space == "z" != direction.space else codes
    return concatenate([codes[row] + moves for row in range(len(codes))])


def sefa(model: Generative, count: int = 8, *, labels: Any = None) -> Codes:
    """The directions that the generator's first weights stretch most (Shen and Zhou, 2021), strongest first.

    Those are all the styles' affine layers, or else the first dense layer. Each direction is one standard deviation
    of the codes long. `labels` is needed only for conditions that are not classes.
    """
    codes, layers = sample(model, range(SAMPLES), labels), list(_in_order(model.generator))
    if codes.space == "w":
        kernels = [layer.affine.kernel for layer in layers if hasattr(layer, "affine")]
    else:
        kernels = [layer.kernel for layer in layers if _reads_latents(model, layer)][:1]
    if not kernels:
        raise InputError("SeFa needs a generator that starts with a dense layer, or has affine styles: use PCA")
    with model.averaged():
        weights = np.hstack([keras.ops.convert_to_numpy(k.value)[: codes.values.shape[-1]] for k in kernels])
    return _as_directions(_principal_axes(weights.T, count), codes)


def pca(model: Generative, count: int = 8, *, labels: Any = None, samples: int = SAMPLES) -> Codes:
    """The directions of most variation (Härkönen et al., 2020), strongest first, each one standard deviation long.

    They are the principal axes of W. Where there is no W, they are the latents that go with the principal components
    of the images. `labels` looks within one class or condition.
    """
    space, codes = space_of(model), sample(model, range(samples), labels)
    values = codes.values.reshape(samples, -1)
    if space == "w":
        return _as_directions(_principal_axes(values - values.mean(axis=0), count), codes)
    # The change from -z to z leaves out all that the class alone decides.
    parts = (codes[start : start + CHUNK] for start in range(0, samples, CHUNK))
    changes = np.concatenate([_features(model, z) - _features(model, Codes(-z.values, z.conditions)) for z in parts])
    scores = changes @ _principal_axes(changes, count, most=model.latent_dim).T
    return _as_directions(np.linalg.lstsq(values, scores)[0].T, codes)


def _features(model: Generative, codes: Codes) -> np.ndarray:
    examples = render(model, codes).reshape(len(codes), -1)
    return examples[:, np.random.default_rng(0).permutation(examples.shape[1])[:MOST_FEATURES]]


def _principal_axes(rows: np.ndarray, count: int, most: int = SAMPLES) -> np.ndarray:
    if not 1 <= count <= (most := min(most, rows.shape[1])):
        raise InputError(f"this generator has from 1 to {most} such directions, not {count}")
    return np.linalg.eigh(rows.T @ rows).eigenvectors[:, ::-1][:, :count].T


def _as_directions(axes: np.ndarray, codes: Codes) -> Codes:
    """An axis has no sign of its own, so its largest entry is made positive: then machines agree."""
    largest = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
    axes = axes * np.sign(largest) / np.linalg.norm(axes, axis=1, keepdims=True)
    axes = axes * (codes.values.reshape(len(codes), -1) @ axes.T).std(axis=0)[:, None]
    unmoved = None if codes.conditions is None else np.zeros((len(axes), *codes.conditions.shape[1:]))
    return Codes(axes.reshape(-1, *codes.values.shape[1:]), unmoved)


def _in_order(layer: keras.Layer) -> Iterator[keras.Layer]:
    yield layer
    for child in children_of(layer):
        yield from _in_order(child)


def _reads_latents(model: Generative, layer: keras.Layer) -> bool:
    """Whether it is a dense layer wide enough for the latents, which come first where a condition is joined on."""
    shape: Any = getattr(getattr(layer, "kernel", None), "shape", ())
    sources = [x for node in layer._inbound_nodes for x in node.input_tensors]
    embeds = any(x is condition for x in sources for condition in declared_inputs(model.generator)[1:])
    return len(shape) == 2 and shape[0] >= model.latent_dim and not embeds
