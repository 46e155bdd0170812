"""A step's arithmetic floor: its plain convolutions and matrix products, at this processor's best matrix product."""

import collections
import math
import timeit
from typing import Any
from unittest import mock

from benchmarks.step_cases import CYCLE, Case, build


def floor_seconds(case: Case) -> float:
    gan, batch = build(case), tuple(case.columns()[:, : case.batch_size])
    import tensorflow as tf  # after kgan, which turns oneDNN on

    steps, products = gan._steps, 0.0
    with mock.patch("kgan.backend.tensorflow_convolutions._has_choice", return_value=False):
        for phases, count in collections.Counter(frozenset(gan.phases(step, 0)) for step in range(CYCLE)).items():
            function, arguments = steps._call(steps._train, batch, phases, [0])
            products += count / CYCLE * sum(map(_products, _needed(function.get_concrete_function(*arguments).graph)))
    square = tf.random.normal((2048, 2048))
    return products / 2048**3 * min(timeit.repeat(lambda: square @ square, number=1, repeat=8))


def _needed(graph: Any) -> set[Any]:
    """The ops that are run: a trace also holds gradients that nothing uses."""
    found, waiting = set(), [*(x.op for x in graph.outputs), *graph.control_outputs]
    while waiting:
        if (op := waiting.pop()) not in found:
            found.add(op)
            waiting += [*(x.op for x in op.inputs), *op.control_inputs]
    return found


def _products(op: Any) -> int:
    if "MatMul" in op.type:
        transposed = op.get_attr("transpose_a" if op.type == "MatMul" else "adj_x")
        return math.prod(op.outputs[0].shape) * op.inputs[0].shape[-2 if transposed else -1]
    if not op.type.startswith("Conv2D"):
        return 0
    kernel = op.outputs[0] if op.type.endswith("Filter") else op.inputs[1]
    maps = op.outputs[0] if op.type == "Conv2D" else op.inputs[2]
    return math.prod(maps.shape[:3]) * math.prod(kernel.shape)
