import math

import numpy as np
import pytest

import kgan
from kgan import networks
from kgan.networks.sizes import doublings
from tests.helpers import images


@pytest.mark.parametrize(
    ("preset", "size", "classes", "options", "counts"),
    [
        ("dcgan", 64, 0, {}, (3_576_704, 2_765_568)),
        ("dcgan", 64, 0, {"width": 128, "kernel_size": 5, "flat_norm": True}, (18_885_760, 17_232_768)),
        ("sngan", 32, 0, {}, (4_276_739, 1_053_824)),
        ("sngan", 32, 10, {}, (4_304_387, 1_055_104)),
    ],
)
def test_parameter_counts_are_the_papers(preset, size, classes, options, counts):
    gan = kgan.presets.get(preset).build((size, size, 3), classes, **options)
    for network, count in zip((gan.generator, gan.discriminator), counts, strict=True):
        assert sum(math.prod(weight.shape) for weight in network.trainable_weights) == count


@pytest.mark.parametrize("shape", [(48, 80, 2), (28, 28, 6)])
@pytest.mark.parametrize(
    ("generator", "discriminator", "options"),
    [
        (networks.dcgan_generator, networks.dcgan_discriminator, {"kernel_size": 5}),
        (networks.resnet_generator, networks.resnet_discriminator, {"attention": True}),
        (networks.mlp_generator, networks.maxout_discriminator, {}),
    ],
)
def test_any_channels_and_rectangles(shape, generator, discriminator, options):
    condition = images(2, (3,))
    fake = generator(shape, 3, width=4, latent_dim=5, **options)([images(2, (5,)), condition], training=True)
    assert fake.shape == (2, *shape)
    assert np.abs(fake).max() <= 1
    assert discriminator(shape, 3, width=4, minibatch="stddev", **options)([fake.numpy(), condition]).shape == (2, 1)


def test_an_impossible_size_names_the_nearest_ones():
    with pytest.raises(
        kgan.InputError, match="50x50 can't be reached by doubling: the nearest sizes are 48x48 and 56x56"
    ):
        networks.dcgan_generator((50, 50, 3))


def test_every_suggested_size_can_be_reached():
    for height, width in np.random.default_rng(0).integers(8, 300, (500, 2)).tolist():
        try:
            count, *first = doublings((height, width, 1))
            assert [side * 2**count for side in first] == [height, width]
        except kgan.InputError as error:
            for size in str(error).split("are ")[1].split(" and "):
                assert doublings((*map(int, size.split("x")), 1))[0] >= 1


@pytest.mark.parametrize("tone", [False, True])
def test_only_with_tone_does_a_discriminator_see_a_batch_fade(tone):
    discriminator, x = networks.dcgan_discriminator((16, 16, 3), width=8, tone=tone), 1000 * images(8, (16, 16, 3))
    whole, faded = (np.asarray(discriminator(x * contrast, training=True)) for contrast in (1, 0.5))
    assert np.allclose(whole, faded, atol=1e-4) != tone
