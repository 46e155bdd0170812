"""Compiling and running a family's `train_step`, with all that must happen around it."""

import contextlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan import backend
from kgan.backend import Scope, Tensor
from kgan.models.averaging import STATISTICS_EVERY
from kgan.models.player import Terms
from kgan.ops import all_finite

Batch = tuple[Tensor, ...]
EVALUATING = "evaluating"
STATISTICS = "statistics"


class Steps:
    """A model's compiled functions, one for each set of phases, and the phases of the one that is running.

    Before each of them, every `SeedGenerator` in the model is set from (seed, step, replica, stream).
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        self.phases: frozenset[str] = frozenset()
        self._functions: dict[Hashable, Callable[..., Any]] = {}

    def train(self, batch: Batch, seed: int, step: int) -> tuple[Terms, int, int]:
        """Returns the logs, the updates skipped so far, and the longest present run of failed ones."""
        model = self.model
        if step == 0:
            model.reset_average()
        phases = model.phases(step, int(model.images_seen.numpy()))
        logs, skipped, failures = self._run(self._train, batch, phases, [seed, step, 0])
        if step % STATISTICS_EVERY == 0 and any(average.statistics for average in model.averages):
            self._run(self._refresh_statistics, batch, {STATISTICS}, [seed, step, 1])
        return logs, int(skipped), int(failures)

    def test(self, batch: Batch, seed: int, index: int) -> Terms:
        """The logs of a step with every phase due. Nothing changes, and the noise doesn't depend on the step."""
        return self._run(self._test, batch, self.model.phases(0, 0, everything=True) | {EVALUATING}, [seed, index, 2])

    def inference(self, function: Callable[..., Any], name: Hashable) -> Callable[..., Any]:
        key = (name, self.model.layout())
        if key not in self._functions:
            self._functions[key] = backend.compile_function(function, self.model.weights, eager=self.model.run_eagerly)
        return self._functions[key]

    def _run(self, function: Callable[[Batch], Any], batch: Batch, phases: set[str], entropy: list[int]) -> Any:
        self.phases = frozenset(phases)
        key = (self.phases, self.model.layout())
        if key not in self._functions:
            self._functions[key] = self._compile(function)
        seeds = np.random.default_rng(entropy).integers(2**30, size=(self.model.replicas, 2), dtype="int32")
        return self._functions[key](batch, seeds)

    def _compile(self, function: Callable[[Batch], Any]) -> Callable[..., Any]:
        model = self.model
        saved = {id(variable) for variable in model.weights}
        streams = [variable for variable in model.variables if id(variable) not in saved]

        def seeded(batch: Batch, seeds: Tensor) -> Any:
            seed = ops.take(seeds, backend.replica_index(), axis=0)
            for index, stream in enumerate(streams):
                stream.assign(ops.cast(seed + np.array([index, 0], "int32"), stream.dtype))
            return function(model.prepare(batch))

        return backend.compile_function(seeded, model.state_variables(), model, model.jit_compile, model.run_eagerly)

    def _train(self, batch: Batch) -> tuple[Terms, Tensor, Tensor]:
        model = self.model
        with _shared(model.non_trainable_weights + model.optimizer.state):
            logs = self._logged_step(batch)
        model.steps.assign_add(1)
        model.optimizer.iterations.assign(model.steps.value)  # TensorBoard counts steps there
        model.images_seen.assign_add(_global_size(batch))
        for average in model.averages:
            average.update(_global_size(batch))
        failures = ops.max(ops.stack([player.failures.value for player in model.players]))
        return logs, sum(player.skipped.value for player in model.players), failures

    def _test(self, batch: Batch) -> Terms:
        with Scope():
            return self._logged_step(batch)

    def _logged_step(self, batch: Batch) -> Terms:
        terms = self.model.train_step(batch)
        scope = backend.current_scope()
        logs = dict(sorted(((scope.logs if scope else {}) | terms).items()))
        values = ops.stack([ops.mean(ops.cast(value, "float32")) for value in logs.values()])
        return dict(zip(logs, ops.unstack(backend.mean_over_replicas([values])[0]), strict=True))

    def _refresh_statistics(self, batch: Batch) -> Tensor:
        for average in self.model.averages:
            with _shared(average.statistics):
                average.refresh_statistics(lambda: self.model.run_generators(batch), _global_size(batch))
        return self.model.steps.value  # a compiled function must return something


def _global_size(batch: Batch) -> Tensor:
    return ops.shape(batch[0])[0] * backend.replica_count()


@contextlib.contextmanager
def _shared(variables: Sequence[keras.Variable]) -> Iterator[None]:
    """Averages over the replicas what the block measures from its batch, and drops whatever isn't finite."""
    before = [(variable, variable.value) for variable in variables if "float" in variable.dtype]
    yield
    changed = [(variable, old) for variable, old in before if variable.value is not old]
    means = backend.mean_over_replicas([variable.value for variable, _ in changed])
    for (variable, old), mean in zip(changed, means, strict=True):
        variable.assign(ops.where(all_finite([mean]), mean, old))
