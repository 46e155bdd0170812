"""Generators and discriminators, as Functional models.

Each takes the shape of one example. With `condition_size` it takes a second input: a vector of that length, such as
a text embedding or a one-hot class. A `GAN` with `num_classes` makes its labels one-hot for them. The translation
networks take `source_channels` instead.
"""

from kgan.networks.cyclegan import resnet_translator
from kgan.networks.dcgan import dcgan_discriminator, dcgan_generator
from kgan.networks.mlp import maxout_discriminator, mlp_discriminator, mlp_generator
from kgan.networks.pix2pix import patch_discriminator, unet_generator
from kgan.networks.plain import plain_networks
from kgan.networks.resnet import resnet_discriminator, resnet_generator

__all__ = [
    "dcgan_discriminator",
    "dcgan_generator",
    "maxout_discriminator",
    "mlp_discriminator",
    "mlp_generator",
    "patch_discriminator",
    "plain_networks",
    "resnet_discriminator",
    "resnet_generator",
    "resnet_translator",
    "unet_generator",
]
