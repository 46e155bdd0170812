"""A model's inference path as a TensorFlow graph with its weights as constants."""

from typing import Any

import tensorflow as tf

from kgan.backend import Scope
from kgan.export.folding import folded
from kgan.export.subject import Spec, Subject


def freeze(subject: Subject, truncating: bool = False, for_int8: bool = False) -> Any:
    """A `tf.function` from the subject's inputs, and then perhaps a truncation, to {its output's name: examples}."""
    inputs = subject.inputs | ({"truncation": ((), "float32")} if truncating else {})
    with subject.model.averaged():
        values = [(variable, variable.numpy()) for variable in subject.network.variables]

    def infer(*tensors: Any) -> Any:
        with Scope((variable, tf.constant(value)) for variable, value in values):
            return subject.infer(**dict(zip(inputs, tensors, strict=True)))

    # An unknown batch size keeps the backend's training kernels, which only TensorFlow can run, out of the graph.
    general = traced(infer, inputs).get_concrete_function()
    return traced(
        lambda *tensors: {subject.output: folded(general, tensors, for_int8, subject.winograd)},
        inputs,
        subject.batch_size,
    )


def traced(function: Any, inputs: dict[str, Spec], batch_size: int | None = None) -> Any:
    specs = [tf.TensorSpec((batch_size, *shape), dtype, name=name) for name, (shape, dtype) in inputs.items()]
    return tf.function(function, input_signature=specs, autograph=False)
