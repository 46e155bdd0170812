"""TFLite files, in built-in ops only."""

import math
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.lite.python.convert_phase import ConverterError

from kgan.errors import ExportError
from kgan.export.frozen import freeze
from kgan.export.subject import Inputs, Subject

CALIBRATION_VALUES = 2**22  # of all the outputs that ranges are measured on
# Between a network's convolutions these may compute statistics or styles, which 8 bits are far too few for.
ARITHMETIC = (
    *("add", "sub", "mul", "div", "mean", "sum", "square", "squared_difference", "sqrt", "rsqrt", "sin"),
    *("maximum", "minimum", "leaky_relu", "batch_matmul", "fully_connected", "tile", "reshape", "strided_slice"),
)


def write(subject: Subject, path: Path, precision: str) -> None:
    function = freeze(subject, for_int8=precision == "int8").get_concrete_function()
    # Only a SavedModel gives the file a signature with names.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        tf.saved_model.save(tf.Module(), folder, signatures=function)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        converter.optimizations = [] if precision == "float32" else [tf.lite.Optimize.DEFAULT]
        converter.target_spec.supported_types = [tf.float16] if precision == "float16" else []
        converter.representative_dataset = (lambda: _calibration(subject)) if precision == "int8" else None
        try:
            if precision == "int8" and any(op.type == "Rsqrt" for op in function.graph.get_operations()):
                options = tf.lite.experimental.QuantizationDebugOptions(denylisted_ops=[x.upper() for x in ARITHMETIC])
                partly = tf.lite.experimental.QuantizationDebugger(converter=converter, debug_options=options)
                path.write_bytes(partly.get_nondebug_quantized_model())
            else:
                path.write_bytes(converter.convert())
        except ConverterError as error:
            reasons = sorted({problem.error_message.splitlines()[0] for problem in error.errors}) or [str(error)[:300]]
            raise ExportError(
                f"the generator can't be written in TFLite's built-in ops: {'; '.join(reasons)}"
            ) from error


def open_runner(path: Path, threads: int = 1) -> Callable[..., np.ndarray]:
    with warnings.catch_warnings(action="ignore"):  # TensorFlow points to LiteRT: one more package, for one check
        runner = tf.lite.Interpreter(model_content=path.read_bytes(), num_threads=threads).get_signature_runner()
    return lambda **inputs: next(iter(runner(**inputs).values()))


def _calibration(subject: Subject) -> Iterator[Inputs]:
    size = subject.batch_size or 1
    count = int(np.clip(CALIBRATION_VALUES // math.prod(side or 256 for side in subject.shape), 16, 256))
    inputs = subject.probes(size * math.ceil(count / size), calibrating=True)
    for start in range(0, count, size):
        yield {name: x[start : start + size] for name, x in inputs.items()}
