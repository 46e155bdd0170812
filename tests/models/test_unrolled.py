import keras
import numpy as np
import pytest

import kgan
from tests.helpers import assert_same, dot, fix_latents, images, random_direction, sequential_gan, sgd

REAL, LATENTS = images(8, (2,)), images(8, (3,), seed=1)
RATE, EPSILON = 0.1, 1e-3


def softplus(x):
    return np.logaddexp(0, x)


def lookahead_loss(g_weights, d_weights, moments, steps, zero_sum):
    """In float64 NumPy: a linear generator's loss against a logistic discriminator after `steps` more Adam updates."""
    fake = LATENTS.astype("float64") @ g_weights[0] + g_weights[1]
    real, fake = (np.column_stack([x, np.ones(8)]) for x in (REAL, fake))
    weights, (first, second) = np.append(*d_weights).astype("float64"), moments
    for step in range(2, steps + 2):
        gradient = (fake.T @ (1 / (1 + np.exp(-fake @ weights))) - real.T @ (1 / (1 + np.exp(real @ weights)))) / 8
        first, second = 0.5 * first + 0.5 * gradient, 0.9 * second + 0.1 * gradient**2
        weights = weights - RATE * np.sqrt(1 - 0.9**step) / (1 - 0.5**step) * first / (np.sqrt(second) + EPSILON)
    if zero_sum:
        return -np.mean(softplus(-real @ weights) + softplus(fake @ weights))
    return np.mean(softplus(-fake @ weights))


@pytest.mark.parametrize(("loss", "steps"), [("minimax", 3), ("non_saturating", 3), ("minimax", 0)])
def test_the_gradient_passes_through_adam(loss, steps):
    generator, discriminator = (keras.Sequential([keras.Input((n,)), keras.layers.Dense(n - 1)]) for n in (3, 2))
    gan = kgan.models.UnrolledGAN(generator, discriminator, unroll_steps=steps)
    gan.compile(keras.optimizers.SGD(1.0), keras.optimizers.Adam(RATE, 0.5, 0.9, EPSILON), loss=loss)
    fix_latents(gan, LATENTS)
    before = [weight.astype("float64") for weight in generator.get_weights()]
    gan.train_on_batch(REAL)
    gradient = [old - new for old, new in zip(before, generator.get_weights(), strict=True)]
    moments = [
        np.append(*slots).astype("float64") for slots in (gan.d_optimizer._momentums, gan.d_optimizer._velocities)
    ]
    for seed in range(3):
        direction = random_direction(before, seed)
        ahead, behind = (
            lookahead_loss(
                [weight + h * d.astype("float64") for weight, d in zip(before, direction, strict=True)],
                discriminator.get_weights(),
                moments,
                steps,
                loss == "minimax",
            )
            for h in (1e-6, -1e-6)
        )
        assert dot(gradient, direction) == pytest.approx((ahead - behind) / 2e-6, rel=1e-3, abs=1e-6)


def test_the_discriminator_really_advances_one_step():
    def discriminator_after_a_step(**options):
        keras.utils.set_random_seed(0)
        gan = sequential_gan(norm=False, **options)
        gan.compile()
        gan.train_on_batch(images())
        return gan.discriminator.weights + gan.d_optimizer.variables

    assert_same(discriminator_after_a_step(cls=kgan.models.UnrolledGAN), discriminator_after_a_step(), 1e-7)


def test_weights_with_no_gradient_do_not_make_nan():
    gan = sequential_gan(norm=False, cls=kgan.models.UnrolledGAN, unroll_steps=2)
    gan.discriminator.layers[0].activation = keras.activations.relu
    gan.discriminator.layers[0].bias.assign([-100, 0, 0, 0])
    gan.compile(**sgd() | {"d_optimizer": keras.optimizers.Adam()})
    assert gan.train_on_batch(images(), return_dict=True)["skipped_updates"] == 0
