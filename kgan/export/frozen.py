"""A model's inference path as a TensorFlow graph with its weights as constants."""

from typing import Any

import tensorflow as tf

from kgan.backend import Scope
from kgan.models.generative import Generative


def freeze(model: Generative) -> tuple[tf.Module, Any]:
    """A module whose `serve(latents[, labels])` returns examples, and a signature that returns them by name."""
    signature = model.signature
    specs = [tf.TensorSpec((None, signature.latent_dim), "float32", name="latents")]
    if signature.conditional:
        specs.append(tf.TensorSpec((None, *(signature.condition_shape or ())), signature.label_dtype, name="labels"))
    with model.averaged():
        values = [(variable, variable.numpy()) for variable in model.generator.variables]

    def serve(latents: Any, labels: Any = None) -> Any:
        with Scope((variable, tf.constant(value)) for variable, value in values):
            return model.infer(latents if labels is None else [latents, labels])

    module = tf.Module()
    module.serve = tf.function(serve, input_signature=specs, autograph=False)
    name = "images" if len(signature.shape) == 3 else "examples"
    named = tf.function(lambda *inputs: {name: module.serve(*inputs)}, input_signature=specs, autograph=False)
    return module, named.get_concrete_function()
