"""Feature extractors, by name."""

import functools
import hashlib
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan.backend import Tensor
from kgan.data import ImageSet
from kgan.errors import InputError
from kgan.files import PathLike
from kgan.metrics.extractors.classifier import Classifier
from kgan.metrics.extractors.dinov2 import DINOv2
from kgan.metrics.extractors.extractor import Extractor
from kgan.metrics.extractors.inception import Inception
from kgan.metrics.extractors.resizing import RESIZES
from kgan.metrics.extractors.vgg import VGG16
from kgan.metrics.extractors.weights import Release, Tensors
from kgan.models.network_tools import declared_inputs

RELEASES = {
    "inception": Release(
        "weights-inception-2015-12-05-6726825d.pth",
        "https://github.com/toshas/torch-fidelity/releases/download/v0.2.0/weights-inception-2015-12-05-6726825d.pth",
        "6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2",
    ),
    "inception_tv": Release.on_hub(
        "timm/inception_v3.tv_in1k", "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb"
    ),
    "dinov2": Release.on_hub(
        "facebook/dinov2-small", "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    ),
    "vgg16": Release.on_hub("timm/vgg16.tv_in1k", "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8"),
}
NETWORKS: dict[str, tuple[Callable[[Tensors], keras.Model], int]] = {
    "inception": (functools.partial(Inception, canonical=True), 299),
    "inception_tv": (functools.partial(Inception, canonical=False), 299),
    "dinov2": (DINOv2, 224),
    "vgg16": (VGG16, 224),
}

__all__ = ["RELEASES", "Classifier", "Extractor", "get"]


def get(
    features: Any = "inception",
    *,
    weights: PathLike | None = None,
    resize: str = "standard",
    data: ImageSet | None = None,
    verbose: bool = False,
) -> Extractor:
    """A feature extractor, with its weights loaded.

    Args:
        features: "inception", "inception_tv", "dinov2", "vgg16", "classifier", a Keras model or its `.keras` file.
            A Keras model takes images in [-1, 1], and returns features or {"features", "logits"}.
        weights: A `.pth`, `.safetensors` or `.npz` file to use instead of the published one.
        resize: "standard" or "clean".
        data: The labelled images that "classifier" is trained on.
        verbose: Whether to show the progress of a download.
    """
    if resize not in RESIZES:
        raise InputError(f"resize must be {' or '.join(RESIZES)}, got {resize!r}")
    if isinstance(features, str) and features in NETWORKS:
        return _pretrained(features, weights, resize, verbose)
    if weights is not None:
        raise InputError(f"a file of weights is for one of {', '.join(NETWORKS)}, not for {features}")
    if isinstance(features, Extractor):
        return features
    if isinstance(features, keras.Model):
        return _own(features, resize)
    if str(features).endswith(".keras"):
        if not zipfile.is_zipfile(path := Path(features).expanduser()):
            raise InputError(f"{path} is not a whole .keras file")
        return _own(keras.saving.load_model(path, compile=False, safe_mode=True), resize)
    if features != "classifier":
        raise InputError(f"unknown features {features!r}: choose {', '.join(NETWORKS)}, classifier or a .keras file")
    if not isinstance(data, ImageSet):
        raise InputError("the classifier is trained on labelled images, and there are none: choose other features")
    return Classifier(data)


def _pretrained(name: str, path: PathLike | None, resize: str, verbose: bool) -> Extractor:
    weights, (build, side) = RELEASES[name].find(path, verbose), NETWORKS[name]
    network = build(Tensors(weights.path, name))
    described = f"{RELEASES[name].name if weights.published else weights.path.name} sha256:{weights.sha256[:16]}"
    options: dict[str, Any] = {"has_logits": isinstance(network, Inception), "published": weights.published}
    return Extractor(network, name, described, size=(side, side), resize=resize, **options)


def _own(model: keras.Model, resize: str) -> Extractor:
    inputs = declared_inputs(model)
    if len(inputs) != 1 or len(inputs[0].shape) != 4:
        raise InputError(f"{model.name} must start with one keras.Input((height, width, channels)), which may be None")
    _, height, width, channels = inputs[0].shape

    def run(levels: Tensor) -> dict[str, Tensor]:
        outputs = model(levels / 127.5 - 1, training=False)
        outputs = outputs if isinstance(outputs, dict) else {"features": outputs}
        if isinstance(outputs.get("features", ()), list | tuple):
            raise InputError(f'{model.name} must return one array, or a dictionary with "features"')
        named = {name: outputs[name] for name in ("features", "logits") if name in outputs}
        return {name: ops.mean(x, tuple(range(1, x.ndim - 1))) if x.ndim > 2 else x for name, x in named.items()}

    # Two models can have the same weights, or none, so what it makes of a fixed image is part of its identity.
    outputs = run(
        np.random.default_rng(0).uniform(0, 255, (1, height or 128, width or 128, channels or 3)).astype("f4")
    )
    digest = hashlib.sha256()
    for array in (*model.weights, *outputs.values()):
        digest.update(ops.convert_to_numpy(array).tobytes())
    size = (height, width) if height and width else None
    options: dict[str, Any] = {"has_logits": "logits" in outputs, "channels": channels, "run": run}
    return Extractor(model, "custom", f"sha256:{digest.hexdigest()[:16]}", size=size, resize=resize, **options)
