"""Keras layers for generators and discriminators. Feature maps are NHWC."""

from kgan.layers.adain import AdaIN
from kgan.layers.attention import SelfAttention
from kgan.layers.batch_norm import BatchNorm, ConditionalBatchNorm
from kgan.layers.biased_activation import BiasedLeakyReLU
from kgan.layers.bottleneck import InvertedBottleneck
from kgan.layers.concat_condition import ConcatCondition
from kgan.layers.convolution_blocks import DownBlock, UpBlock
from kgan.layers.equalized import EqualizedConv2D, EqualizedDense
from kgan.layers.fade_in import FadeIn
from kgan.layers.filtered_activation import FilteredLeakyReLU
from kgan.layers.fourier_input import FourierInput
from kgan.layers.growing import GrowingDown, GrowingUp
from kgan.layers.image_pool import ImagePool
from kgan.layers.instance_norm import InstanceNorm
from kgan.layers.learned_constant import LearnedConstant
from kgan.layers.mapping import MappingNetwork
from kgan.layers.maxout import Maxout
from kgan.layers.minibatch_discrimination import MinibatchDiscrimination
from kgan.layers.minibatch_stddev import MinibatchStddev
from kgan.layers.modulated import ModulatedConv2D
from kgan.layers.noise import NoiseInjection
from kgan.layers.padded_convolutions import PaddedConv, PaddedConvTranspose
from kgan.layers.pixel_norm import PixelNorm
from kgan.layers.projection import ProjectionHead
from kgan.layers.reflection_padding import ReflectionPadding
from kgan.layers.resampling import Blur, FIRDownsample, FIRUpsample
from kgan.layers.residual_blocks import ResidualDownBlock, ResidualUpBlock
from kgan.layers.spectral_norm import SpectralNorm

__all__ = [
    "AdaIN",
    "BatchNorm",
    "BiasedLeakyReLU",
    "Blur",
    "ConcatCondition",
    "ConditionalBatchNorm",
    "DownBlock",
    "EqualizedConv2D",
    "EqualizedDense",
    "FIRDownsample",
    "FIRUpsample",
    "FadeIn",
    "FilteredLeakyReLU",
    "FourierInput",
    "GrowingDown",
    "GrowingUp",
    "ImagePool",
    "InstanceNorm",
    "InvertedBottleneck",
    "LearnedConstant",
    "MappingNetwork",
    "Maxout",
    "MinibatchDiscrimination",
    "MinibatchStddev",
    "ModulatedConv2D",
    "NoiseInjection",
    "PaddedConv",
    "PaddedConvTranspose",
    "PixelNorm",
    "ProjectionHead",
    "ReflectionPadding",
    "ResidualDownBlock",
    "ResidualUpBlock",
    "SelfAttention",
    "SpectralNorm",
    "UpBlock",
]
