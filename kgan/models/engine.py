"""What every family shares below its `train_step`: phases, randomness, counters, logs and saving."""

import contextlib
import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from kgan import backend
from kgan.backend import Scope, Tensor
from kgan.batches import Batches
from kgan.errors import SEEDS, DivergenceError, InputError, require_seeds
from kgan.models import feeding
from kgan.models.averaging import STATISTICS_EVERY, AveragedWeights
from kgan.models.means import Means
from kgan.models.player import Optimizers, Player, Terms
from kgan.models.saving import SafelySaved
from kgan.ops import all_finite
from kgan.schedules import LinearDecay

Batch = tuple[Tensor, ...]
MAX_FAILURES = 10  # non-finite updates in a row that stop a run
EVALUATING = "evaluating"


class Engine(SafelySaved):
    """A `keras.Model` trained by several players.

    A family makes its `players` and `averages`, and writes `train_step`, which reads and assigns variables as plain
    Keras code does. It is traced once for each set of phases that `phases` returns, and asks `is_due` which those
    are. Every `SeedGenerator` in the model is set from (seed, step, replica) before each step.
    """

    def __init__(self, seed: int | None = None, class_names: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        seed = random.randrange(SEEDS) if seed is None else seed
        require_seeds(seed)
        self.class_names = tuple(class_names)
        self.seed = self.add_state("seed", int(seed))
        self.steps = self.add_state("steps", 0)
        self.images_seen = self.add_state("images_seen", 0)
        self.seed_generator = keras.random.SeedGenerator(0)
        self.players: tuple[Player, ...] = ()
        self.averages: tuple[AveragedWeights, ...] = ()
        self._host = _Host()
        self._means = Means()
        self.built = True

    # What a family writes.

    @property
    def conditional(self) -> bool:
        """Whether a batch has labels."""
        return False

    def train_step(self, batch: Batch) -> Terms:
        """Makes the updates for one batch, and returns what to log."""
        raise NotImplementedError

    def phases(self, step: int, images_seen: int, everything: bool = False) -> set[str]:
        """The periodic work that is due at this step, or all that there is."""
        return set()

    def check(self, batch: Sequence[Any], thorough: bool) -> None:
        """Raises `InputError` unless these arrays suit the model. Only the first batch of a pipeline is `thorough`."""

    def prepare(self, batch: Batch) -> Batch:
        """Gives a batch the types and form that `train_step` takes."""
        return batch

    def run_generators(self, batch: Batch) -> Any:
        """A training-mode pass through the averaged networks, to measure their batch statistics in."""
        raise NotImplementedError

    # What it may call.

    def add_state(self, name: str, value: Any) -> keras.Variable:
        """A saved, non-trainable variable. Python numbers become int32 or float32."""
        value = np.asarray(value, {int: "int32", float: "float32"}.get(type(value)))
        variable = self.add_weight(value.shape, "zeros", value.dtype.name, trainable=False, autocast=False, name=name)
        variable.assign(value)
        return variable

    def state_variables(self) -> list[keras.Variable]:
        """Everything that training changes and that a save keeps."""
        return self.weights + [v for part in (self.optimizer, *self.optimizer.optimizers) for v in part.variables]

    def is_due(self, phase: str) -> bool:
        return phase in self._host.phases

    @property
    def evaluating(self) -> bool:
        return self.is_due(EVALUATING)

    @property
    def skipped_updates(self) -> int:
        """How many updates have been skipped, in all, for a non-finite gradient."""
        return sum(int(player.skipped.numpy()) for player in self.players)

    @property
    def failing(self) -> bool:
        """Whether some player's latest update was skipped, other than to find its loss scale."""
        return any(player.failures.numpy() for player in self.players)

    def log(self, **values: Tensor) -> None:
        """Logs values that are no part of a loss. A term that `train_step` returns under the same name wins."""
        if scope := backend.current_scope():
            scope.logs.update(values)

    def averaged(self) -> Scope:
        """A scope in which the generators have their averaged weights, and nothing that they assign is kept."""
        return Scope([pair for average in self.averages for pair in average.values()])

    def reset_average(self) -> None:
        """Starts the average again from the live weights. Call it after changing a trained generator's by hand."""
        for average in self.averages:
            average.reset()

    def compile_players(
        self, state: Sequence[keras.Variable], decay: LinearDecay | None, run_eagerly: bool, jit_compile: bool | str
    ) -> None:
        """Ends a family's `compile`, once each player has its optimizer. `state` is saved along with those."""
        if not isinstance(decay, LinearDecay | None):
            raise InputError(f"decay must be a kgan.schedules.LinearDecay, got {decay!r}")
        optimizers = Optimizers([player.optimizer for player in self.players], state)
        super().compile(optimizers, run_eagerly=run_eagerly, jit_compile=jit_compile, auto_scale_loss=False)
        for variable in self.state_variables():
            if not self.is_replicated(variable):
                raise InputError(f"{variable.path} was made outside the strategy: make it inside `strategy.scope()`")
        self.decay = decay
        self.jit_request = jit_compile  # saved as it was asked for, since "auto" depends on the machine
        self._host = _Host()

    # Keras's loops.

    def fit(self, x: Any = None, y: Any = None, batch_size: int | None = None, epochs: int = 1, **kwargs: Any) -> Any:
        """`keras.Model.fit`. Arrays and `kgan.data` sources carry on from the model's step, in full batches."""
        if kwargs.get("sample_weight") is not None or kwargs.get("class_weight"):
            raise InputError("a GAN takes no sample_weight or class_weight: repeat examples to give them more weight")
        shuffle = kwargs.pop("shuffle", True)
        batches = getattr(x, "batches", x)
        if callable(batches):  # an ImageSet
            batches = batches(batch_size or min(32, len(x)), labels=self.conditional, shuffle=shuffle)
        if (columns := feeding.as_columns(x, y)) is not None:
            self.check(columns, thorough=True)
            if (fraction := kwargs.pop("validation_split", 0)) and kwargs.get("validation_data") is None:
                columns, kwargs["validation_data"] = feeding.split_off(columns, fraction)
            batches, y = Batches(columns, batch_size or min(32, len(columns[0])), shuffle), None
        if isinstance(batches, Batches):
            self.check(batches[0], thorough=True)
            self._adopt_class_names(batches.class_names)
            x = feeding.Feed(batches)
            kwargs["steps_per_epoch"] = kwargs.get("steps_per_epoch") or len(batches)
        if kwargs.get("validation_data") is not None:
            if (held_out := feeding.as_columns(kwargs["validation_data"], None)) is not None:
                self.check(held_out, thorough=True)
            kwargs["validation_batch_size"] = kwargs.get("validation_batch_size") or batch_size
        for player in self.players:
            player.failures.assign(0)
        self._host.feed = x if isinstance(x, feeding.Feed) else None
        try:
            return super().fit(x, y, epochs=epochs, shuffle=False, **kwargs)
        finally:
            self._host.feed = None

    def train_batch(self, iterator: Iterator[Any]) -> dict[str, float]:
        step, seed, feed = int(self.steps.numpy()), int(self.seed.numpy()), self._host.feed
        if (batch := self._accept(self.shared_out(feed.at_step(step, seed)) if feed else next(iterator))) is None:
            return self._means.result() | {"skipped_updates": float(self.skipped_updates)}
        if step == 0:
            self.reset_average()
        phases = self.phases(step, int(self.images_seen.numpy()))
        logs, skipped, failures = self._run(self._train, batch, phases, [seed, step, 0])
        if step % STATISTICS_EVERY == 0 and any(average.statistics for average in self.averages):
            self._run(self._refresh_statistics, batch, {"statistics"}, [seed, step, 1])
        self._means.record(logs)
        if int(failures) >= MAX_FAILURES:
            raise DivergenceError(
                f"{MAX_FAILURES} updates in a row had non-finite gradients, up to step {step + 1}, and were "
                "skipped: look for NaN in the data, or lower the learning rate"
            )
        return self._means.result() | {"skipped_updates": float(skipped)}

    def test_batch(self, iterator: Iterator[Any]) -> dict[str, float]:
        """The training losses, with noise that depends only on the batch's position, and no state changed."""
        if (batch := self._accept(next(iterator))) is not None:
            phases = self.phases(0, 0, everything=True) | {EVALUATING}
            self._means.record(self._run(self._test, batch, phases, [int(self.seed.numpy()), self._means.batches, 2]))
        return self._means.result()

    def predict_batch(self, inputs: Any) -> Tensor:
        if "predict" not in self._host.functions:
            self._host.functions["predict"] = backend.compile_function(self, self.variables, eager=self.run_eagerly)
        return self._host.functions["predict"](inputs)

    @property
    def metrics(self) -> list[keras.Metric]:
        return [self._means.directions]

    def get_metrics_result(self) -> dict[str, float]:
        return self._means.result()

    @property
    def metrics_names(self) -> list[str]:
        return list(self._means.result())

    def reset_metrics(self) -> None:
        self._means = Means()

    def _maybe_symbolic_build(self, *args: Any, **kwargs: Any) -> None:
        """Everything is built already, and Keras would call the model on a batch of real data to build it."""

    _symbolic_build = _maybe_symbolic_build

    def _adopt_class_names(self, names: tuple[str, ...]) -> None:
        if names and self.class_names and names != tuple(self.class_names):
            raise InputError(f"the model's classes are {list(self.class_names)}, but the data's are {list(names)}")
        self.class_names = names or self.class_names

    def _accept(self, batch: Any) -> Batch | None:
        """The checked batch, or None for a short last one that can't be shared evenly among the replicas."""
        batch = tuple(part for part in (batch if isinstance(batch, tuple | list) else [batch]) if part is not None)
        parts = self.local_parts(batch)
        sizes = [len(part[0]) if hasattr(part[0], "shape") else 0 for part in parts]
        if len(set(sizes)) > 1:
            if self._means.batches:
                return None
            raise InputError(f"a batch of {sum(sizes)} can't be shared evenly among {self.replicas} replicas")
        for part in parts:
            self.check(part, thorough=not self._means.batches)
        return batch

    def _run(self, function: Callable[[Batch], Any], batch: Batch, phases: set[str], entropy: list[int]) -> Any:
        key = frozenset(phases)
        if key not in self._host.functions:
            self._host.functions[key] = self._compile_phase(function)
        self._host.phases = key
        seeds = np.random.default_rng(entropy).integers(2**30, size=(self.replicas, 2), dtype="int32")
        return self._host.functions[key](batch, seeds)

    def _compile_phase(self, function: Callable[[Batch], Any]) -> Callable[..., Any]:
        saved = {id(variable) for variable in self.weights}
        streams = [variable for variable in self.variables if id(variable) not in saved]

        def seeded(batch: Batch, seeds: Tensor) -> Any:
            seed = ops.take(seeds, backend.replica_index(), axis=0)
            for index, stream in enumerate(streams):
                stream.assign(ops.cast(seed + np.array([index, 0], "int32"), stream.dtype))
            return function(self.prepare(batch))

        return backend.compile_function(seeded, self.state_variables(), self, self.jit_compile, self.run_eagerly)

    def _train(self, batch: Batch) -> tuple[Terms, Tensor, Tensor]:
        networks = [network for player in self.players for network in player.networks]
        with _shared([v for network in networks for v in network.non_trainable_weights] + self.optimizer.state):
            logs = self._logged_step(batch)
        self.steps.assign_add(1)
        self.optimizer.iterations.assign(self.steps.value)  # TensorBoard counts steps there
        self.images_seen.assign_add(_global_size(batch))
        for average in self.averages:
            average.update(_global_size(batch))
        failures = ops.max(ops.stack([player.failures.value for player in self.players]))
        return logs, sum(player.skipped.value for player in self.players), failures

    def _test(self, batch: Batch) -> Terms:
        with Scope():
            return self._logged_step(batch)

    def _logged_step(self, batch: Batch) -> Terms:
        terms = self.train_step(batch)
        scope = backend.current_scope()
        logs = dict(sorted(((scope.logs if scope else {}) | terms).items()))
        values = ops.stack([ops.mean(ops.cast(value, "float32")) for value in logs.values()])
        return dict(zip(logs, ops.unstack(backend.mean_over_replicas([values])[0]), strict=True))

    def _refresh_statistics(self, batch: Batch) -> Tensor:
        for average in self.averages:
            with _shared(average.statistics):
                average.refresh_statistics(lambda: self.run_generators(batch), _global_size(batch))
        return self.steps.value

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "seed": int(self.seed.numpy()), "class_names": list(self.class_names)}


class _Host:
    """Compiled functions, the running one's phases and `fit`'s data, out of the sight of Keras's tracking."""

    def __init__(self) -> None:
        self.functions: dict[object, Callable[..., Any]] = {}
        self.phases: frozenset[str] = frozenset()
        self.feed: feeding.Feed | None = None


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
