"""A model's inference path as a TensorFlow graph with its weights as constants."""

import functools
from typing import Any

import tensorflow as tf

from kgan.backend import Scope
from kgan.models.generative import Generative
from kgan.models.translator import Translator


def freeze(model: Generative | Translator, reverse: bool = False) -> tuple[tf.Module, Any]:
    """A module whose `serve(latents[, labels])` returns examples, and a signature that returns them by name.

    A translator's is `serve(sources)`, at any height and width that its generator takes.
    """
    infer: Any
    if isinstance(model, Translator):
        direction = model.direction(reverse)
        specs = [tf.TensorSpec((None, *direction.fixed_size, direction.source_channels), "float32", name="sources")]
        network, infer, name = direction.network, functools.partial(model.infer, reverse=reverse), "images"
    else:
        signature = model.signature
        specs = [tf.TensorSpec((None, signature.latent_dim), "float32", name="latents")]
        if signature.conditional:
            shape = (None, *(signature.condition_shape or ()))
            specs.append(tf.TensorSpec(shape, signature.label_dtype, name="labels"))
        network, infer, name = model.generator, model.infer, "images" if len(signature.shape) == 3 else "examples"
    with model.averaged():
        values = [(variable, variable.numpy()) for variable in network.variables]

    def serve(inputs: Any, labels: Any = None) -> Any:
        with Scope((variable, tf.constant(value)) for variable, value in values):
            return infer(inputs if labels is None else [inputs, labels])

    module = tf.Module()
    module.serve = tf.function(serve, input_signature=specs, autograph=False)
    named = tf.function(lambda *inputs: {name: module.serve(*inputs)}, input_signature=specs, autograph=False)
    return module, named.get_concrete_function()
