"""Losses and penalties by name."""

import functools
from collections.abc import Callable
from typing import Any

from kgan.errors import InputError
from kgan.losses import adversarial, penalties
from kgan.losses.adversarial import Loss
from kgan.losses.f_divergences import DIVERGENCES, FGAN
from kgan.losses.penalties import Penalty, WeightClipping
from kgan.settings import by_name, listed

LOSSES: dict[str, Callable[..., Loss]] = {
    "minimax": adversarial.Minimax,
    "non_saturating": adversarial.NonSaturating,
    "least_squares": adversarial.LeastSquares,
    "wasserstein": adversarial.Wasserstein,
    "hinge": adversarial.Hinge,
    "relativistic": adversarial.Relativistic,
    "relativistic_average": adversarial.RelativisticAverage,
    **{name: functools.partial(FGAN, name) for name in DIVERGENCES},
}
PENALTIES: dict[str, Callable[..., Penalty | WeightClipping]] = {
    "gradient_penalty": penalties.GradientPenalty,
    "r1": penalties.R1,
    "r2": penalties.R2,
    "drift": penalties.Drift,
    "lecam": penalties.LeCam,
    "weight_clipping": WeightClipping,
}


def get(loss: str | Loss) -> Loss:
    """A loss from an object, a name, or a name with arguments: `"non_saturating(label_smoothing=0.1)"`."""
    if not isinstance(loss, str | Loss):
        raise InputError(f"loss must be a name or an instance of kgan.losses.Loss, got {loss!r}")
    return by_name(loss, LOSSES, "loss") if isinstance(loss, str) else loss


def get_penalty(penalty: str | Penalty | WeightClipping) -> Penalty | WeightClipping:
    """A penalty from an object, a name, or a name with arguments: `"r1(gamma=1, every=16)"`."""
    if not isinstance(penalty, str | Penalty | WeightClipping):
        raise InputError(f"a penalty must be a name or an instance of kgan.losses.Penalty, got {penalty!r}")
    return by_name(penalty, PENALTIES, "penalty") if isinstance(penalty, str) else penalty


def get_penalties(penalties: Any) -> list[Penalty | WeightClipping]:
    """Penalties from one, from a list, or from names between commas: `"r1(1), r2(1)"`."""
    return [get_penalty(penalty) for penalty in listed(penalties)]
