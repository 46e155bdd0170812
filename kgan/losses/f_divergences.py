"""f-GAN: a variational lower bound on an f-divergence (Nowozin et al., 2016)."""

import math
from collections.abc import Callable
from typing import NamedTuple

from keras import ops

from kgan.backend import Tensor
from kgan.errors import InputError
from kgan.losses.adversarial import Loss, register

_TANGENT_FROM = 20.0


def _exp(v: Tensor) -> Tensor:
    """exp, continued along its tangent from e^20, so that a wild logit gives a finite loss that still pulls back."""
    return ops.exp(ops.minimum(v, _TANGENT_FROM)) * (1 + ops.relu(v - _TANGENT_FROM))


class Divergence(NamedTuple):
    activation: Callable[[Tensor], Tensor]  # g(v)
    conjugate: Callable[[Tensor], Tensor]  # f*(g(v)), simplified by hand so that nothing cancels


DIVERGENCES = {
    "kl": Divergence(lambda v: v, lambda v: _exp(v - 1)),
    "reverse_kl": Divergence(lambda v: -_exp(-v), lambda v: v - 1),
    "jensen_shannon": Divergence(lambda v: math.log(2) - ops.softplus(-v), lambda v: ops.softplus(v) - math.log(2)),
    "pearson": Divergence(lambda v: v, lambda v: ops.square(v) / 4 + v),
    "squared_hellinger": Divergence(lambda v: 1 - _exp(-v), lambda v: _exp(v) - 1),
    "total_variation": Divergence(lambda v: ops.tanh(v) / 2, lambda v: ops.tanh(v) / 2),
}


@register
class FGAN(Loss):
    """The discriminator's loss is minus the bound on D_f(real || fake). Jensen-Shannon is twice the usual one.

    The generator maximises the activation on its samples, as the paper does in practice; `saturating` has it
    minimise the bound itself.
    """

    divergence: str = "kl"
    saturating: bool = False

    def __post_init__(self) -> None:
        if self.divergence not in DIVERGENCES:
            raise InputError(f"unknown divergence {self.divergence!r}: choose from {', '.join(DIVERGENCES)}")

    def d_terms(self, real: Tensor, fake: Tensor) -> Tensor:
        activation, conjugate = DIVERGENCES[self.divergence]
        return ops.mean(conjugate(fake)) - ops.mean(activation(real))

    def g_terms(self, fake: Tensor, real: Tensor) -> Tensor:
        activation, conjugate = DIVERGENCES[self.divergence]
        return -(conjugate if self.saturating else activation)(fake)
