"""Running a Functional or Sequential network layer by layer."""

import collections
from collections.abc import Callable
from typing import Any

import keras


def graph_of(network: Any) -> keras.Function | None:
    """The graph of layers behind a network, which a subclassed model doesn't have."""
    graph = getattr(network, "_functional", network)
    return graph if isinstance(graph, keras.Function) else None


def walk(graph: keras.Function, inputs: Any, apply: Callable[..., Any]) -> Any:
    """Calls `apply(layer, *args, **kwargs)` in place of each layer, and lets go of each value after its last use."""
    nodes = [node for _, level in sorted(graph._nodes_by_depth.items(), reverse=True) for node in level]
    uses = collections.Counter(id(tensor) for node in nodes for tensor in node.input_tensors)
    uses.update(map(id, graph.outputs))
    values = dict(zip(map(id, graph.inputs), keras.tree.flatten(inputs), strict=True))
    for node in (node for node in nodes if not node.is_input):
        args, kwargs = node.arguments.fill_in(values)
        inner = graph_of(node.operation)
        outputs = apply(node.operation, *args, **kwargs) if inner is None else walk(inner, args, apply)
        values.update(zip(map(id, node.outputs), keras.tree.flatten(outputs), strict=True))
        uses.subtract(map(id, node.input_tensors))
        values = {key: value for key, value in values.items() if uses[key]}
    return keras.tree.pack_sequence_as(graph._outputs_struct, [values[id(tensor)] for tensor in graph.outputs])
