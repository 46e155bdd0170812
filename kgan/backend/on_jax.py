"""The backend on JAX. There is one program and one replica; XLA compiles and fuses all of it."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

import jax
import keras
import numpy as np
from jax import numpy as jnp

GROUPED_CONVOLUTION = True


class Trainer(keras.Model):
    """Has Keras's loops hand their iterators to `train_batch` and `test_batch`, and predict with `predict_batch`.

    Keras would take the values out of the variables and thread them through these functions. Here they stay in the
    variables, as on TensorFlow, and the state that Keras threads is empty.
    """

    replicas = 1

    def _get_jax_state(self, purge_model_variables: bool = False, **wanted: bool) -> tuple[list[Any], ...]:
        return tuple([] for kind in wanted if wanted[kind])

    def make_train_function(self, force: bool = False) -> None:
        self.train_function = lambda state, iterator: (self.train_batch(iterator), state)

    def make_test_function(self, force: bool = False) -> None:
        self.test_function = lambda state, iterator: (self.test_batch(iterator), state)

    def make_predict_function(self, force: bool = False) -> None:
        def predict(state: Any, iterator: Any) -> tuple[Any, Any]:
            return self.predict_batch(keras.utils.unpack_x_y_sample_weight(next(iterator))[0]), state

        self.predict_function = predict

    def shared_out(self, batch: tuple[Any, ...]) -> tuple[Any, ...]:
        return batch

    def local_parts(self, batch: Any) -> tuple[Any, ...]:
        return (batch,)

    def is_replicated(self, variable: keras.Variable) -> bool:
        return True

    def placement(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()


def vjp(function: Callable[[Any], tuple[Any, Any]], primals: Any) -> tuple[Any, Callable[[Any], Any], Any]:
    result, pullback, side_effects = jax.vjp(function, primals, has_aux=True)
    return result, lambda cotangent: pullback(cotangent)[0], side_effects


def compile_pure(
    pure: Callable[..., Any], variables: Sequence[keras.Variable], model: keras.Model | None, xla: bool, eager: bool
) -> Callable[..., Any]:
    compiled = pure if eager else jax.jit(pure)

    def run(*arguments: Any) -> Any:
        result, updates = compiled([variable.value for variable in variables], *arguments)
        for index, value in updates.items():
            variables[index]._direct_assign(value)  # `assign` would take longer than a small step
        return result

    return run


def fused(function: Callable[..., Any]) -> Callable[..., Any]:
    return function


def elementwise(function: Callable[..., Any], *tensors: Any, **settings: Any) -> Any:
    return function(*tensors, **settings)


def fir(*_: Any) -> None:
    """XLA does best with the plain form."""


def stored_value(variable: keras.Variable) -> np.ndarray:
    return np.asarray(variable._value)


def make_functional(optimizer: keras.optimizers.Optimizer) -> None:
    """Keras's optimizers already run inside a `Scope` on JAX."""


def replica_count() -> int:
    return 1


def replica_index() -> int:
    return 0


def mean_over_replicas(tensors: list[Any]) -> list[Any]:
    return tensors


def batch_norm(x: Any, scale: Any, offset: Any, epsilon: float) -> tuple[Any, Any, Any]:
    wide = x.astype(jnp.float32)
    mean, variance = wide.mean((0, 1, 2)), wide.var((0, 1, 2))
    return (
        keras.ops.batch_normalization(wide, mean, variance, -1, offset, scale, epsilon).astype(x.dtype),
        mean,
        variance,
    )


def fastest_precision() -> str:
    device = jax.devices()[0]
    native = device.platform == "tpu" or float(getattr(device, "compute_capability", 0)) >= 8
    return "mixed_bfloat16" if native else "float32"
