"""GANs as `keras.Model`s: one `train_step` for each loss family."""

from kgan.models.cyclegan import CycleGAN
from kgan.models.gan import GAN
from kgan.models.pix2pix import Pix2Pix
from kgan.models.progressive import ProgressiveGAN
from kgan.models.stylegan import StyleGAN
from kgan.models.translator import Translator
from kgan.models.unrolled import UnrolledGAN
from kgan.models.wgan import WGAN

__all__ = ["GAN", "WGAN", "CycleGAN", "Pix2Pix", "ProgressiveGAN", "StyleGAN", "Translator", "UnrolledGAN"]
