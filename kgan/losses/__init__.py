"""Adversarial losses and penalties. Each works on its own, with no model."""

from kgan.losses.adversarial import (
    Hinge,
    LeastSquares,
    Loss,
    Minimax,
    NonSaturating,
    Relativistic,
    RelativisticAverage,
    Wasserstein,
    feature_matching,
)
from kgan.losses.critic import Critic
from kgan.losses.f_divergences import FGAN
from kgan.losses.lazy import lazy_adam
from kgan.losses.names import LOSSES, PENALTIES, get, get_penalties, get_penalty
from kgan.losses.path_length import PathLength, path_lengths
from kgan.losses.penalties import R1, R2, Drift, GradientPenalty, LeCam, Penalty, WeightClipping

__all__ = [
    "FGAN",
    "LOSSES",
    "PENALTIES",
    "R1",
    "R2",
    "Critic",
    "Drift",
    "GradientPenalty",
    "Hinge",
    "LeCam",
    "LeastSquares",
    "Loss",
    "Minimax",
    "NonSaturating",
    "PathLength",
    "Penalty",
    "Relativistic",
    "RelativisticAverage",
    "Wasserstein",
    "WeightClipping",
    "feature_matching",
    "get",
    "get_penalties",
    "get_penalty",
    "lazy_adam",
    "path_lengths",
]
