from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from kgan.backend import Tensor
from kgan.losses import Loss
from kgan.models.gan import GAN
from kgan.schedules import CriticSteps


@keras.saving.register_keras_serializable("kgan")
class WGAN(GAN):
    """A critic trained close to its optimum, whose gap in mean score estimates the Wasserstein distance.

    The estimate is logged as `distance` (Arjovsky et al., 2017). The defaults are WGAN-GP's (Gulrajani et al., 2017).
    """

    def compile(  # type: ignore[override]
        self,
        g_optimizer: Any = None,
        d_optimizer: Any = None,
        loss: str | Loss = "wasserstein",
        penalties: Sequence[Any] = ("gradient_penalty",),
        d_steps: int | CriticSteps = 5,
        **kwargs: Any,
    ) -> None:
        g_optimizer, d_optimizer = (o or keras.optimizers.Adam(1e-4, 0.0, 0.9) for o in (g_optimizer, d_optimizer))
        super().compile(g_optimizer, d_optimizer, loss, penalties, d_steps, **kwargs)

    def observe(self, real: Tensor, fake: Tensor) -> None:
        super().observe(real, fake)
        self.log(distance=ops.mean(real) - ops.mean(fake))
