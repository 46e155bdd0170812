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
from kgan.networks.progan import progan_discriminator, progan_generator
from kgan.networks.r3gan import r3gan_discriminator, r3gan_generator
from kgan.networks.resnet import resnet_discriminator, resnet_generator
from kgan.networks.style_parts import style_generator
from kgan.networks.stylegan import stylegan_generator
from kgan.networks.stylegan2 import stylegan2_discriminator, stylegan2_generator
from kgan.networks.stylegan3 import stylegan3_generator

__all__ = [
    "dcgan_discriminator",
    "dcgan_generator",
    "maxout_discriminator",
    "mlp_discriminator",
    "mlp_generator",
    "patch_discriminator",
    "plain_networks",
    "progan_discriminator",
    "progan_generator",
    "r3gan_discriminator",
    "r3gan_generator",
    "resnet_discriminator",
    "resnet_generator",
    "resnet_translator",
    "style_generator",
    "stylegan2_discriminator",
    "stylegan2_generator",
    "stylegan3_generator",
    "stylegan_generator",
    "unet_generator",
]
