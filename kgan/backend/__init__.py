"""The only code that knows TensorFlow from JAX.

A step is traced as a pure function on both: inside a `Scope`, variables are read from values passed in and
assignments are only recorded. `compile_function` commits them when the step ends.
"""

from kgan.backend.active import framework
from kgan.backend.devices import Devices
from kgan.backend.parts import in_parts, mean_over_replicas, on_whole_batch, replica_count, replica_index, with_mean
from kgan.backend.state import Scope, Tensor, compile_function, current_scope, differentiate, updater

GROUPED_CONVOLUTION = framework.GROUPED_CONVOLUTION
SEES_WHOLE_BATCH = framework.SEES_WHOLE_BATCH
Trainer = framework.Trainer
batch_norm = framework.batch_norm
chain = framework.chain
conv = framework.conv
conv_transpose = framework.conv_transpose
elementwise = framework.elementwise
fastest_precision = framework.fastest_precision
find_devices = framework.find_devices
fir = framework.fir
full_float32 = framework.full_float32
fused = framework.fused
make_functional = framework.make_functional
mirrored_conv = framework.mirrored_conv
spread = framework.spread
stored_value = framework.stored_value

__all__ = [
    "GROUPED_CONVOLUTION",
    "SEES_WHOLE_BATCH",
    "Devices",
    "Scope",
    "Tensor",
    "Trainer",
    "batch_norm",
    "chain",
    "compile_function",
    "conv",
    "conv_transpose",
    "current_scope",
    "differentiate",
    "elementwise",
    "fastest_precision",
    "find_devices",
    "fir",
    "full_float32",
    "fused",
    "in_parts",
    "make_functional",
    "mean_over_replicas",
    "mirrored_conv",
    "on_whole_batch",
    "replica_count",
    "replica_index",
    "spread",
    "stored_value",
    "updater",
    "with_mean",
]
