"""TF-GAN can't be imported on today's TensorFlow, but its file of losses runs unmodified."""

import importlib.util
import sys
import types
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan import losses
from tests.helpers import images

REAL, FAKE = 4 * images(16, (1,), seed=1), 4 * images(16, (1,), seed=2)


@pytest.fixture(scope="module")
def tfgan():
    package = importlib.util.find_spec("tensorflow_gan")
    if package is None:
        pytest.skip("needs `pip install --no-deps tensorflow-gan`")
    root = Path(package.origin).parent
    parents = {name: types.ModuleType(name) for name in ("tensorflow_gan", "tensorflow_gan.python")}
    parents["tensorflow_gan.python"].__path__ = [str(root / "python")]
    spec = importlib.util.spec_from_file_location("losses_impl", root / "python/losses/losses_impl.py")
    module = importlib.util.module_from_spec(spec)
    with mock.patch.dict(sys.modules, parents):
        spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize(
    ("ours", "theirs", "options", "g_factor"),
    [
        ("minimax", "minimax", {"label_smoothing": 0.0}, 1),
        ("minimax(label_smoothing=0.125)", "minimax", {}, 1),
        ("non_saturating", "modified", {"label_smoothing": 0.0}, 1),
        ("non_saturating(label_smoothing=0.125)", "modified", {}, 1),
        ("least_squares", "least_squares", {}, 2),
        ("wasserstein", "wasserstein", {}, 1),
        ("hinge", "wasserstein_hinge", {}, 1),
    ],
)
def test_losses(tfgan, ours, theirs, options, g_factor):
    """TF-GAN's default smoothing of 0.25 is a target of 0.875, and its minimax generator loss carries a constant."""
    loss, constant = losses.get(ours), np.log1p(np.exp(-1)) if theirs == "minimax" else 0
    d_loss = getattr(tfgan, f"{theirs}_discriminator_loss")(tf.constant(REAL), tf.constant(FAKE), **options)
    g_loss = getattr(tfgan, f"{theirs}_generator_loss")(tf.constant(FAKE))
    assert float(loss.discriminator(REAL, FAKE)) == pytest.approx(float(d_loss), rel=1e-5)
    assert float(loss.generator(FAKE)) == pytest.approx(g_factor * float(g_loss) + constant, rel=1e-5)


def test_relativistic_average(tfgan):
    loss, real, fake = losses.RelativisticAverage(), tf.constant(REAL), tf.constant(FAKE)
    assert float(loss.discriminator(real, fake)) == pytest.approx(
        float(tfgan.relativistic_discriminator_loss(real, fake))
    )
    assert float(loss.generator(fake, real)) == pytest.approx(float(tfgan.relativistic_generator_loss(real, fake)))


@pytest.mark.parametrize("one_sided", [False, True])
def test_gradient_penalty(tfgan, one_sided):
    x = images(16, (3,))  # on both sides, so that the random mixing has no effect

    def critic(x, _=None):
        return tf.reduce_sum(tf.sin(x) ** 2, axis=1, keepdims=True)

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        theirs = session.run(tfgan.wasserstein_gradient_penalty(x, x, None, critic, "critic", one_sided=one_sided))
    assert float(losses.GradientPenalty(1.0, one_sided=one_sided)(critic, x, x)) == pytest.approx(theirs, rel=1e-5)


def test_auxiliary_classifier(tfgan):
    generator, discriminator = kgan.networks.plain_networks((2,), 3, width=4, conditioning="auxiliary")
    judge = kgan.models.GAN(generator, discriminator, num_classes=3).judge
    x, labels = images(6, (2,)), np.arange(6) % 3
    theirs = tfgan.acgan_generator_loss(discriminator(x)["classes"], tf.one_hot(labels, 3))
    assert float(judge.class_terms("term", kgan.losses.Critic(discriminator), x, labels)["term"]) == pytest.approx(
        float(theirs)
    )
