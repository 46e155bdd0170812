"""The inference path and the averaged weights behind it."""

import keras
import numpy as np
import pytest

import kgan
from tests.helpers import assert_same, images, sequential_gan, sgd


def test_image_i_comes_from_seed_plus_i():
    gan = sequential_gan()
    many = gan.generate(300, seed=10)
    assert many.dtype == np.float32
    assert_same([gan.generate(2, seed=10), gan.generate(1, seed=309)], [many[:2], many[-1:]], 1e-6)
    assert not np.allclose(gan.generate(1), gan.generate(1))


def test_truncation_scales_the_latents():
    gan = sequential_gan()
    assert_same([gan.generate(4, seed=0, truncation=0.5)], [gan.generator(gan.latents(4, 0) / 2)], 1e-6)


@pytest.mark.parametrize(("ramp", "half_lives"), [(None, [16, 16, 16]), (1.0, [8, 16, 16])])
def test_the_average_has_its_half_life_in_images(ramp, half_lives):
    gan = sequential_gan(norm=False, average=kgan.schedules.Average(16, ramp))
    gan.compile(**sgd(1.0))
    expected = gan.generator.get_weights()
    for half_life in half_lives:
        gan.train_on_batch(images(8))
        kept = 0.5 ** (8 / half_life)
        expected = [
            kept * old + (1 - kept) * new for old, new in zip(expected, gan.generator.get_weights(), strict=True)
        ]
    kernel, bias = expected
    assert_same([gan.generate(3, seed=0).reshape(3, -1)], [np.tanh(gan.latents(3, 0) @ kernel + bias)], 1e-5)


def test_the_average_has_batch_statistics_of_its_own():
    gan = sequential_gan(average=kgan.schedules.Average(1e9, None))
    gan.compile(**sgd())
    kernel = gan.generator.layers[0].kernel
    variance = np.square(kernel.numpy()).sum(axis=0)
    gan.train_on_batch(images(4096))
    kernel.assign(kernel * 10)  # the live network is now far from the average
    gan.fit(images(4096), batch_size=1024, verbose=0)
    with gan.averaged():
        np.testing.assert_allclose(gan.generator.layers[1].moving_variance.value, variance, rtol=0.1)


def test_inference_is_float32_under_mixed_precision():
    exact = sequential_gan()
    keras.config.set_dtype_policy("mixed_bfloat16")
    mixed = sequential_gan()
    mixed.set_weights(exact.get_weights())
    assert_same([mixed.generate(4, seed=0)], [exact.generate(4, seed=0)])
    assert mixed.generator.layers[0].compute_dtype == "bfloat16"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"count": 0}, "count must be"),
        ({"count": 2, "seed": -1}, "seeds must"),
        ({"count": 2, "seed": 2**31 - 1}, "seeds must"),
        ({"latents": np.zeros((2, 5))}, "latents must have shape"),
        ({"count": 2, "labels": [0, 1]}, "unconditional"),
    ],
)
def test_bad_requests(arguments, message):
    with pytest.raises(kgan.InputError, match=message):
        sequential_gan().generate(**arguments)


def test_weights_put_into_the_generator_are_the_ones_used():
    gan, other = sequential_gan(norm=False, average=kgan.schedules.Average(1e9, None)), sequential_gan(norm=False)
    gan.compile()
    gan.generator.set_weights(other.generator.get_weights())
    assert_same([gan.generate(2, seed=0)], [other.generate(2, seed=0)])
    gan.train_on_batch(images())
    assert_same([gan.generate(2, seed=0)], [other.generate(2, seed=0)], 1e-6)
    gan.reset_average()
    assert_same([gan.generate(2, seed=0)], [gan.generator(gan.latents(2, 0))], 1e-6)
