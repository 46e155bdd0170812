"""Keras layers for generators and discriminators. Feature maps are NHWC."""

from kgan.layers.attention import SelfAttention
from kgan.layers.batch_norm import BatchNorm, ConditionalBatchNorm
from kgan.layers.concat_condition import ConcatCondition
from kgan.layers.convolution_blocks import DownBlock, UpBlock
from kgan.layers.image_pool import ImagePool
from kgan.layers.instance_norm import InstanceNorm
from kgan.layers.maxout import Maxout
from kgan.layers.minibatch_discrimination import MinibatchDiscrimination
from kgan.layers.minibatch_stddev import MinibatchStddev
from kgan.layers.padded_convolutions import PaddedConv, PaddedConvTranspose
from kgan.layers.projection import ProjectionHead
from kgan.layers.reflection_padding import ReflectionPadding
from kgan.layers.residual_blocks import ResidualDownBlock, ResidualUpBlock
from kgan.layers.spectral_norm import SpectralNorm

__all__ = [
    "BatchNorm",
    "ConcatCondition",
    "ConditionalBatchNorm",
    "DownBlock",
    "ImagePool",
    "InstanceNorm",
    "Maxout",
    "MinibatchDiscrimination",
    "MinibatchStddev",
    "PaddedConv",
    "PaddedConvTranspose",
    "ProjectionHead",
    "ReflectionPadding",
    "ResidualDownBlock",
    "ResidualUpBlock",
    "SelfAttention",
    "SpectralNorm",
    "UpBlock",
]
