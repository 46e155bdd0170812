"""Float32 that is float32. Recent GPUs and TPUs multiply it with 10 bits or fewer unless they are told not to."""

import contextlib
from collections.abc import Iterator

import keras


@contextlib.contextmanager
def full_float32() -> Iterator[None]:
    if keras.backend.backend() == "jax":
        import jax

        with jax.default_matmul_precision("highest"):
            yield
        return
    import tensorflow as tf

    allowed = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        yield
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(allowed)
