from collections.abc import Sequence

from keras import ops

from kgan.backend import Tensor


def all_finite(tensors: Sequence[Tensor]) -> Tensor:
    """Whether no entry is NaN or infinite, or so large that its square is, which would ruin an optimizer's state."""
    return ops.isfinite(global_norm(tensors))


def global_norm(tensors: Sequence[Tensor]) -> Tensor:
    return ops.sqrt(sum(ops.sum(ops.square(tensor)) for tensor in tensors))
