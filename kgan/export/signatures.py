"""What a SavedModel offers a server. Every input and output has a batch axis, and no row affects another."""

from typing import Any

import numpy as np
import tensorflow as tf

from kgan.export import encoded
from kgan.export.frozen import freeze, traced
from kgan.export.subject import Inputs, Spec, Subject, TranslatorSubject
from kgan.ops import latents_from_seeds


def signatures_of(subject: Subject) -> dict[str, Any]:
    """Concrete functions by name. They share one copy of the weights."""
    build = _translator if isinstance(subject, TranslatorSubject) else _generator
    return {
        name: traced(function, inputs).get_concrete_function() for name, (function, inputs) in build(subject).items()
    }


def sample_requests(subject: Subject) -> dict[str, Inputs]:
    """Inputs for each signature."""
    inputs = subject.probes(2)
    if isinstance(subject, TranslatorSubject):
        if not _is_encodable(subject):
            return {"serving_default": inputs}
        return {"serving_default": inputs, "png": {"image_bytes": encoded.to_png(inputs["sources"]).numpy()}}
    seeded = {"seeds": np.array([2, 3], "int32"), "truncation": np.array([1.0, 0.5], "float32")}
    seeded |= {"labels": inputs["labels"]} if "labels" in inputs else {}
    return {"serving_default": inputs, "from_seeds": seeded} | ({"png": seeded} if _is_encodable(subject) else {})


def _generator(subject: Subject) -> dict[str, tuple[Any, dict[str, Spec]]]:
    model, core = subject.model, freeze(subject, truncating=True)

    def generate(latents: Any, labels: tuple[Any, ...], truncation: Any) -> dict[str, Any]:
        if model.num_classes:
            known = (labels[0] >= 0) & (labels[0] < model.num_classes)
            labels = (encoded.checked(labels[0], known, f"the classes are 0 to {model.num_classes - 1}"),)
        return core(latents, *labels, truncation)

    def from_latents(latents: Any, *labels: Any) -> dict[str, Any]:
        return generate(latents, labels, tf.ones_like(latents[:, 0]))

    def from_seeds(seeds: Any, truncation: Any, *labels: Any) -> dict[str, Any]:
        seeds = encoded.checked(seeds, seeds >= 0, "seeds start at 0")
        truncation = encoded.checked(truncation, tf.math.is_finite(truncation), "truncation must be finite")
        if model.num_classes:
            labels = (tf.where(labels[0] == -1, seeds % model.num_classes, labels[0]),)
        return generate(latents_from_seeds(seeds, model.latent_dim, model.prior), labels, truncation)

    def png(*inputs: Any) -> dict[str, Any]:
        return {"png_bytes": encoded.to_png(from_seeds(*inputs)["images"])}

    seeded: dict[str, Spec] = {"seeds": ((), "int32"), "truncation": ((), "float32")}
    seeded |= {"labels": subject.inputs["labels"]} if model.conditional else {}
    signatures = {"serving_default": (from_latents, subject.inputs), "from_seeds": (from_seeds, seeded)}
    return signatures | ({"png": (png, seeded)} if _is_encodable(subject) else {})


def _translator(subject: Subject) -> dict[str, tuple[Any, dict[str, Spec]]]:
    core, shape = freeze(subject), subject.inputs["sources"][0]

    def one(file: Any) -> Any:
        return encoded.to_png(core(encoded.decoded(file, shape)[None])["images"])[0]

    def png(files: Any) -> dict[str, Any]:
        return {"png_bytes": tf.map_fn(one, files, parallel_iterations=1)}

    signatures: dict[str, Any] = {"serving_default": (lambda sources: core(sources), subject.inputs)}
    return signatures | ({"png": (png, {"image_bytes": ((), "string")})} if _is_encodable(subject) else {})


def _is_encodable(subject: Subject) -> bool:
    shapes = [subject.shape, *([subject.inputs["sources"][0]] if isinstance(subject, TranslatorSubject) else [])]
    return all(len(shape) == 3 and shape[2] in (1, 2, 3, 4) for shape in shapes)
