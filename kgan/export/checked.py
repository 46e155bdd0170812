import dataclasses
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np

from kgan import files
from kgan.errors import ExportError, InputError
from kgan.models.generative import Generative
from kgan.models.network_tools import layers_of
from kgan.models.translator import Translator

FORMATS = ("saved_model", "tflite")
KERAS_NAMES = {"tf_saved_model": "saved_model", "litert": "tflite"}
TOLERANCE = 1e-4


@dataclasses.dataclass(frozen=True)
class Export:
    """What was written, and the largest difference from Keras that running it showed."""

    path: Path
    format: str
    size: int
    error: float

    def __str__(self) -> str:
        return f"{self.path} ({self.format}, {self.size / 1e6:.1f} MB) was run, and is within {self.error:.0e} of Keras"


def export(
    model: Generative | Translator, path: files.PathLike, format: str | None = None, reverse: bool = False
) -> Export:
    """Writes the averaged generator in float32, with inputs `latents` (and `labels`) of any batch size.

    A translator's input is `sources`, of any height and width too. `reverse` writes a CycleGAN's other generator.

    `format` is "saved_model" or "tflite"; by default the latter if `path` ends so. A SavedModel never replaces a
    folder that holds something. An export that differs from Keras raises `ExportError` and leaves nothing behind.
    """
    path = Path(path)
    format = KERAS_NAMES.get(format or "", format) or ("tflite" if path.suffix.lower() == ".tflite" else "saved_model")
    _check_request(model, path, format, reverse)
    writer = importlib.import_module(f"kgan.export.{format}")
    with files.atomic(path) as draft:
        writer.write(model, draft, reverse)
        run = writer.open_runner(draft)
        error = max(_error(model, run, count, reverse) for count in (1, 3))
        if not error <= TOLERANCE:
            raise ExportError(f"the {format} export differs from Keras by {error:.2g}, so it was not kept")
    return Export(path, format, sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()), error)


def _check_request(model: Generative | Translator, path: Path, format: str, reverse: bool) -> None:
    if format not in FORMATS:
        raise InputError(f"format must be one of {', '.join(FORMATS)}, got {format!r}")
    if keras.backend.backend() != "tensorflow":
        raise InputError("exports need TensorFlow: save the model, and export it under KERAS_BACKEND=tensorflow")
    if format == "tflite" and (path.suffix.lower() != ".tflite" or path.is_dir()):
        raise InputError(f"a TFLite export is a file whose name ends in .tflite, got {path}")
    if format == "saved_model" and (path.is_file() or (path.is_dir() and any(path.iterdir()))):
        raise InputError(f"{path} already exists: export to a new folder, such as the next version number")
    if reverse and not isinstance(model, Translator):
        raise InputError("only a CycleGAN can be exported in reverse")
    network = model.direction(reverse).network if isinstance(model, Translator) else model.generator
    with model.averaged():
        for layer in reversed(layers_of(network)):
            if not all(np.isfinite(weight.value).all() for weight in layer.weights):
                raise ExportError(f"the generator's layer {layer.name!r} has weights that are NaN or infinite")


def _error(model: Generative | Translator, run: Callable[..., np.ndarray], count: int, reverse: bool) -> float:
    """The largest difference, relative to the output's scale where that is above 1."""
    inputs: dict[str, Any]
    if isinstance(model, Translator):
        direction = model.direction(reverse)
        size = [fixed or free + 7 * count for fixed, free in zip(direction.fixed_size, (30, 50), strict=True)]
        sources = np.random.default_rng(0).uniform(-1, 1, (count, *size, direction.source_channels)).astype("float32")
        inputs, expected = {"sources": sources}, model.translate(sources, reverse=reverse)
    else:
        inputs = {"latents": model.latents(count, seed=count)}
        if model.num_classes:
            inputs["labels"] = np.arange(count, dtype="int32") % model.num_classes
        elif shape := model.signature.condition_shape:
            inputs["labels"] = np.random.default_rng(0).uniform(-1, 1, (count, *shape)).astype("float32")
        expected = model.generate(**inputs)
    difference = float(np.abs(run(**inputs) - expected).max() / max(np.abs(expected).max(), 1))
    return difference if np.isfinite(difference) else np.inf
