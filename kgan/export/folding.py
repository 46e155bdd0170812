"""Tracing a graph again with less in it.

Whatever doesn't depend on the inputs is computed now: equalised rates, spectral norms, and shapes that are known.
Constant scales and offsets, such as stored batch statistics and gains, move into the kernel and the bias before them.
"""

import inspect
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
import tensorflow as tf

from kgan.export import winograd

OUTPUT_AXES = {"Conv2D": 3, "Conv2DBackpropInput": 2, "MatMul": 1}  # of each op's kernel, which is its second input
SUMS = ("Add", "AddV2", "BiasAdd", "Sub")
RECTIFIERS = ("Relu", "LeakyRelu")
COPIES = ("Identity", "StopGradient")
SEE_THROUGH = (*OUTPUT_AXES, *SUMS, *RECTIFIERS, *COPIES, "Mul", "Reshape", "StridedSlice")
ONE, ZERO = np.ones(1, "float32"), np.zeros(1, "float32")


def folded(function: Any, inputs: Sequence[Any], for_int8: bool = False, with_winograd: bool = False) -> Any:
    """What a concrete function with one result makes of `inputs`, whose shapes may be better known than its own."""
    operations = function.graph.get_operations()
    if any(attribute.type == "func" for op in operations for attribute in op.op_def.attr):
        return function(*inputs)  # loops and branches are left to the converters
    replay = (_Int8Replay if for_int8 else _WinogradReplay if with_winograd else _Replay)(function, inputs)
    for op in operations:  # the rest wait until their consumer asks, which keeps the recursion shallow
        if op.type not in SEE_THROUGH and op not in replay.constant and any(y.dtype.is_floating for y in op.outputs):
            replay.value(op.outputs[0])
    return replay.symbolic(replay.value(function.outputs[0]))


class _Replay:
    """Maps the old graph's tensors to new ones, or to arrays where they are known."""

    def __init__(self, function: Any, inputs: Sequence[Any]) -> None:
        captured = [x.numpy() for x in function.captured_inputs]
        self.values = dict(zip((x.ref() for x in function.inputs), [*inputs, *captured], strict=True))
        self.same_shape: dict[Any, Any] = {}
        self.constant: set[Any] = set()
        for op in function.graph.get_operations():
            if op.type != "Placeholder" and not op.op_def.is_stateful and all(x.op in self.constant for x in op.inputs):
                self.constant.add(op)

    def value(self, tensor: Any) -> Any:
        if tensor.ref() not in self.values:
            if tensor.op.type in SEE_THROUGH and tensor.op not in self.constant and tensor.dtype == tf.float32:
                self.values[tensor.ref()] = self._moved_back(tensor, ONE, ZERO)
            else:
                self.values.update(zip((y.ref() for y in tensor.op.outputs), self._outputs(tensor.op), strict=True))
        return self.values[tensor.ref()]

    def symbolic(self, value: Any) -> Any:
        return value if tf.is_tensor(value) else tf.constant(value)

    def _outputs(self, op: Any) -> list[Any]:
        if op.type != "Shape":
            return self._run(op, [self.value(x) for x in op.inputs])
        x = self.same_shape[op.inputs[0].ref()] if op.inputs[0].ref() in self.same_shape else self.value(op.inputs[0])
        return self._run(op, [x]) if None in tuple(x.shape) else [np.array(x.shape, op.outputs[0].dtype.name)]

    def _affine(self, tensor: Any, scale: np.ndarray, shift: np.ndarray) -> Any:
        """`tensor` * `scale` + `shift`, which each have one value, or one for each channel."""
        shared = sum(op.type != "Shape" for op in tensor.consumers()) > 1
        if shared or tensor.ref() in self.values or tensor.op.type not in SEE_THROUGH or tensor.op in self.constant:
            return self._applied(self.value(tensor), scale, shift)
        return self.same_shape.setdefault(tensor.ref(), self._moved_back(tensor, scale, shift))

    def _moved_back(self, tensor: Any, scale: np.ndarray, shift: np.ndarray) -> Any:
        op, sources = tensor.op, list(tensor.op.inputs)
        channels = tensor.shape[-1] if tensor.shape.rank else None
        if "data_format" in op.node_def.attr and op.get_attr("data_format") != b"NHWC":
            channels = None
        if op.type in COPIES:
            return self._affine(sources[0], scale, shift)
        if channels and (op.type == "Mul" or op.type in SUMS):
            return self._through_arithmetic(op, scale, shift)
        if channels and op.type in OUTPUT_AXES and sources[1].op in self.constant:
            axis = 0 if op.type == "MatMul" and op.get_attr("transpose_b") else OUTPUT_AXES[op.type]
            inputs = [self.value(x) for x in sources[::-1]][::-1]
            inputs[1] = inputs[1] * scale.reshape(-1, *[1] * (inputs[1].ndim - 1 - axis))
            (y,) = self._run(op, inputs)
            return tf.nn.bias_add(y, np.broadcast_to(shift, channels).copy()) if shift.any() else y
        if op.type in RECTIFIERS and (scale > 0).all() and not shift.any():
            return self._run(op, [self._affine(sources[0], scale, shift)])[0]
        if channels and (repeats := _repeats(op, channels)):
            scale, shift = (x if x.size == 1 else np.tile(x, repeats) for x in (scale, shift))
            return self._run(op, [self._affine(sources[0], scale, shift), *map(self.value, sources[1:])])[0]
        return self._applied(self._outputs(op)[0], scale, shift)

    def _through_arithmetic(self, op: Any, scale: np.ndarray, shift: np.ndarray) -> Any:
        x, other = op.inputs
        if op.type != "Sub" and (x.op in self.constant or _known_size(x) < _known_size(other)):
            x, other = (other, x) if other.op not in self.constant else (x, other)
        if x.shape.rank != op.outputs[0].shape.rank or x.shape[-1] != op.outputs[0].shape[-1]:
            return self._applied(self._outputs(op)[0], scale, shift)
        if other.op in self.constant:
            constant = -self.value(other) if op.type == "Sub" else self.value(other)
            if constant.size == 1 or constant.size == constant.shape[-1]:
                if op.type == "Mul":
                    return self._affine(x, scale * constant.ravel(), shift)
                return self._affine(x, scale, shift + scale * constant.ravel())
            if op.type in ("Add", "AddV2") and scale.size == 1 and x.shape.rank == 4:
                return self._with_noise(self._affine(x, scale, ZERO), other, scale, shift)
        elif op.type == "Mul" and _known_size(other) < _known_size(x):  # a style, or a norm's factor
            return self._applied(self._run(op, [self.value(x), self._affine(other, scale, ZERO)])[0], ONE, shift)
        return self._applied(self._outputs(op)[0], scale, shift)

    def _with_noise(self, x: Any, noise: Any, scale: np.ndarray, shift: np.ndarray) -> Any:
        """Converters would join a map and what each channel does to it into a constant as large as `x`.

        They can't if the latter seems to depend on `x`, which it does here through a zero.
        """
        zero = tf.minimum(tf.abs(x[:, :1, :1, :1]), 0.0)
        factors = [self.value(y) for y in noise.op.inputs] if noise.op.type == "Mul" else []
        if factors and min(y.size for y in factors) > 1:
            x += factors[0] * (zero + factors[1] * scale)
        else:
            x += self.value(noise) * scale
        return x + (zero + shift) if shift.any() else x

    def _applied(self, x: Any, scale: np.ndarray, shift: np.ndarray) -> Any:
        scale, shift = (y[0] if y.size == 1 else y for y in (scale, shift))
        x = x if (scale == 1).all() else x * scale
        return x + shift if shift.any() else x

    def _run(self, op: Any, inputs: list[Any]) -> list[Any]:
        """The same op on other inputs: at once if they are all arrays, and otherwise in the new graph."""
        if op.type == "Const":
            return [tf.make_ndarray(op.get_attr("value"))]
        if op.op_def.is_stateful or any(map(tf.is_tensor, inputs)):
            outputs = _called(op, list(map(self.symbolic, inputs)))
            for new, old in zip(outputs, op.outputs, strict=True):
                new.set_shape(old.shape)
            return outputs
        with tf.init_scope():
            return [np.asarray(y) for y in _called(op, list(map(tf.constant, inputs)))]


class _Int8Replay(_Replay):
    """Also rewrites two ops that TFLite's 8-bit forms spoil."""

    def _outputs(self, op: Any) -> list[Any]:
        if op.type == "OneHot" and op.get_attr("axis") in (-1, op.inputs[0].shape.rank):
            # The converter gives its result another scale than its "on" value, and copies that value all the same.
            labels, depth, on, off = map(self.value, op.inputs)
            labels, classes = tf.cast(labels, "int32")[..., None], np.arange(depth, dtype="int32")
            chosen = (labels >= classes) & (labels <= classes)  # it would turn an equality back into that op
            return [tf.cast(chosen, op.outputs[0].dtype) * (on - off) + off]
        if op.type == "Tanh":
            # A trained generator drives it to 100 and more, which would leave a dozen levels for all of the greys.
            # ReLU6 is the one clamp that joins the layer before. Beyond 3, tanh is within a level of its limit.
            return [tf.tanh(tf.nn.relu6(self._affine(op.inputs[0], ONE, 3 * ONE)) - 3)]
        return super()._outputs(op)


class _WinogradReplay(_Replay):
    def _run(self, op: Any, inputs: list[Any]) -> list[Any]:
        if winograd.suits(op) and tf.is_tensor(inputs[0]) and not tf.is_tensor(inputs[1]):
            return [winograd.convolve(*inputs)]
        return super()._run(op, inputs)


def _called(op: Any, inputs: list[Any]) -> list[Any]:
    function, rest = getattr(tf.raw_ops, op.type), iter(inputs)
    keys = list(inspect.signature(function).parameters)
    arguments = {key: op.get_attr(key) for key in keys if key in op.node_def.attr}
    for key, slot in zip(keys, op.op_def.input_arg, strict=False):  # Python has renamed some slots, and moved others
        length = op.get_attr(slot.number_attr) if slot.number_attr else None
        length = len(op.get_attr(slot.type_list_attr)) if slot.type_list_attr else length
        arguments[slot.name if slot.name in keys else key] = (
            next(rest) if length is None else list(itertools.islice(rest, length))
        )
    return tf.nest.flatten(function(**arguments))


def _repeats(op: Any, channels: int) -> int:
    """How many times the channels of a reshape's or a crop's result lie along its input's last axis, if they do."""
    source = op.inputs[0].shape
    if not source.rank or not source[-1]:
        return 0
    if op.type == "StridedSlice":
        plain = not any(op.get_attr(mask) for mask in ("ellipsis_mask", "new_axis_mask", "shrink_axis_mask"))
        return int(plain and op.inputs[1].shape[0] < source.rank)
    return source[-1] // channels if op.type == "Reshape" and source[-1] % channels == 0 else 0


def _known_size(tensor: Any) -> float:
    """The values in one example, counting an unknown side as long."""
    return float(np.prod([side or 1000 for side in tuple(tensor.shape)[1:]])) if tensor.shape.rank else 0
