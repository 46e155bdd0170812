import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow.lite.python.convert_phase import ConverterError

from kgan.errors import ExportError
from kgan.export import saved_model
from kgan.models.generative import Generative
from kgan.models.translator import Translator


def write(model: Generative | Translator, path: Path, reverse: bool = False) -> None:
    with tempfile.TemporaryDirectory() as folder:
        saved_model.write(model, Path(folder), reverse)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS]
        try:
            path.write_bytes(converter.convert())
        except ConverterError as error:
            reasons = sorted({problem.error_message.splitlines()[0] for problem in error.errors}) or [str(error)[:300]]
            raise ExportError(
                f"the generator can't be written in TFLite's built-in ops: {'; '.join(reasons)}"
            ) from error


def open_runner(path: Path) -> Callable[..., np.ndarray]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # TensorFlow points to LiteRT, which would be one more package for one check
        runner = tf.lite.Interpreter(model_content=path.read_bytes()).get_signature_runner()
    return lambda **inputs: next(iter(runner(**inputs).values()))
