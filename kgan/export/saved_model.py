from collections.abc import Callable
from pathlib import Path

import numpy as np
import tensorflow as tf

from kgan.export.frozen import freeze
from kgan.models.generative import Generative
from kgan.models.translator import Translator


def write(model: Generative | Translator, path: Path, reverse: bool = False) -> None:
    module, signature = freeze(model, reverse)
    tf.saved_model.save(module, str(path), signatures={"serving_default": signature})


def open_runner(path: Path) -> Callable[..., np.ndarray]:
    loaded = tf.saved_model.load(str(path))

    def run(**inputs: np.ndarray) -> np.ndarray:
        (output,) = loaded.signatures["serving_default"](**{k: tf.constant(v) for k, v in inputs.items()}).values()
        return output.numpy()

    return run
