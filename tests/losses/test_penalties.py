import keras
import numpy as np
import pytest
import tensorflow as tf

from kgan import losses
from tests.helpers import dot, images, random_direction, slope

REAL, FAKE = images(8, (2, 2, 1), seed=1), images(8, (2, 2, 1), seed=2)


def linear_critic(weight_norm):
    return lambda x: tf.reduce_sum(x * weight_norm / 2, axis=(1, 2))


@pytest.mark.parametrize(
    ("penalty", "weight_norm", "expected"),
    [
        (losses.GradientPenalty(1.0), 3.0, (3 - 1) ** 2),
        (losses.GradientPenalty(1.0), 0.5, (0.5 - 1) ** 2),
        (losses.GradientPenalty(2.0, one_sided=True), 3.0, 2 * (3 - 1) ** 2),
        (losses.GradientPenalty(2.0, one_sided=True), 0.5, 0),
        (losses.R1(4.0), 3.0, 4 / 2 * 3**2),
        (losses.Drift(0.5), 2.0, 0.5 * np.mean(REAL.sum((1, 2)) ** 2)),
    ],
)
def test_a_linear_critic(penalty, weight_norm, expected):
    assert float(penalty(linear_critic(weight_norm), REAL, FAKE)) == pytest.approx(expected, rel=1e-5)


def test_r1_looks_at_real_examples_and_r2_at_fake_ones():
    for penalty, x in ((losses.R1(2.0), REAL), (losses.R2(2.0), FAKE)):
        value = penalty(lambda x: tf.reduce_sum(x**2 / 2, axis=(1, 2)), REAL, FAKE)
        assert float(value) == pytest.approx(np.sum(x**2) / 8, rel=1e-5)


def test_a_flat_critic_has_a_finite_gradient():
    weight = tf.Variable(0.0)
    with tf.GradientTape() as tape:
        value = losses.GradientPenalty(1.0)(linear_critic(weight), REAL, FAKE)
    assert float(value) == pytest.approx(1, abs=1e-4)
    assert np.isfinite(tape.gradient(value, weight))


def test_each_example_has_one_uniform_mixing_weight():
    seen = []
    losses.GradientPenalty()(lambda x: seen.append(x.numpy()) or x, np.zeros((2000, 3)), np.ones((2000, 3)), seed=0)
    assert np.all(seen[0] == seen[0][:, :1])
    np.testing.assert_allclose(np.sort(seen[0][:, 0]), np.linspace(0, 1, 2000), atol=0.04)


def test_lecam_pulls_towards_the_other_sides_running_mean():
    penalty, real, fake = losses.LeCam(weight=2.0, decay=0.5), np.array([4.0, -2.0]), np.array([-1.0, -3.0])
    assert float(penalty(lambda x: x, real, fake)) == pytest.approx(2 * (5**2 / 2 + (1.5**2 + 3.5**2) / 2))
    penalty(lambda x: x, real, fake)
    assert penalty.anchors.numpy() == pytest.approx([0.75, -1.5])


@pytest.mark.parametrize(
    "name",
    ["gradient_penalty", "gradient_penalty(target=0.3, one_sided=True)", "r1", "r2", "drift(1)", "lecam(decay=1)"],
)
def test_gradients_match_finite_differences(name):
    layers = [keras.layers.Conv2D(3, 2, activation="tanh"), keras.layers.Flatten(), keras.layers.Dense(1)]
    critic, penalty = keras.Sequential([keras.Input((2, 2, 1)), *layers]), losses.get_penalty(name)
    with tf.GradientTape() as tape:
        value = penalty(critic, REAL, FAKE, seed=0)
    gradient = tape.gradient(value, [weight.value for weight in critic.weights], unconnected_gradients="zero")

    def at(weights):
        critic.set_weights(weights)
        return penalty(critic, REAL, FAKE, seed=0)

    direction = random_direction(critic.weights)
    assert dot(gradient, direction) == pytest.approx(slope(at, critic.get_weights(), direction), rel=5e-3)


def test_a_penalty_and_a_loss_share_one_forward_pass():
    calls = []
    critic = losses.Critic(lambda x: calls.append(x) or linear_critic(1.0)(x))
    losses.R1()(critic, REAL, FAKE)
    losses.Hinge().discriminator(critic(REAL), critic(FAKE))
    assert len(calls) == 2
