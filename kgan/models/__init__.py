"""GANs as `keras.Model`s: one `train_step` for each loss family."""

from kgan.models.gan import GAN
from kgan.models.unrolled import UnrolledGAN
from kgan.models.wgan import WGAN

__all__ = ["GAN", "WGAN", "UnrolledGAN"]
