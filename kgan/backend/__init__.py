"""The only code that knows TensorFlow from JAX.

A step is traced as a pure function on both: inside a `Scope`, variables are read from values passed in and
assignments are only recorded. `compile_function` commits them when the step ends.
"""

from kgan.backend.active import framework
from kgan.backend.state import Scope, Tensor, compile_function, current_scope, differentiate

GROUPED_CONVOLUTION = framework.GROUPED_CONVOLUTION
Trainer = framework.Trainer
batch_norm = framework.batch_norm
elementwise = framework.elementwise
fastest_precision = framework.fastest_precision
fir = framework.fir
fused = framework.fused
make_functional = framework.make_functional
mean_over_replicas = framework.mean_over_replicas
replica_count = framework.replica_count
replica_index = framework.replica_index
stored_value = framework.stored_value

__all__ = [
    "GROUPED_CONVOLUTION",
    "Scope",
    "Tensor",
    "Trainer",
    "batch_norm",
    "compile_function",
    "current_scope",
    "differentiate",
    "elementwise",
    "fastest_precision",
    "fir",
    "fused",
    "make_functional",
    "mean_over_replicas",
    "replica_count",
    "replica_index",
    "stored_value",
]
