import keras
import numpy as np
import pytest
import scipy.integrate
import scipy.stats
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

import kgan
from kgan import losses

P, Q = scipy.stats.norm(0.5, 1), scipy.stats.norm(0, 1)
QUANTILES = (np.arange(400_000) + 0.5) / 400_000


def jensen_shannon(x):
    mixture = (P.pdf(x) + Q.pdf(x)) / 2
    return P.pdf(x) * np.log(P.pdf(x) / mixture) + Q.pdf(x) * np.log(Q.pdf(x) / mixture)


@pytest.mark.parametrize(
    ("name", "best_logit", "divergence"),
    [
        ("kl", lambda log_ratio: 1 + log_ratio, 0.5**2 / 2),
        ("reverse_kl", lambda log_ratio: log_ratio, 0.5**2 / 2),
        ("jensen_shannon", lambda log_ratio: log_ratio, scipy.integrate.quad(jensen_shannon, -10, 10)[0]),
        ("pearson", lambda log_ratio: 2 * np.expm1(log_ratio), np.expm1(0.5**2)),
        ("squared_hellinger", lambda log_ratio: log_ratio / 2, -2 * np.expm1(-(0.5**2) / 8)),
        ("total_variation", lambda log_ratio: 30 * np.sign(log_ratio), 2 * Q.cdf(0.25) - 1),
    ],
)
def test_each_f_gan_bound_reaches_its_divergence_at_the_best_critic(name, best_logit, divergence):
    real, fake = (best_logit(P.logpdf(x) - Q.logpdf(x)) for x in (P.ppf(QUANTILES), Q.ppf(QUANTILES)))
    loss = losses.get(name)
    assert -float(loss.discriminator(real, fake)) == pytest.approx(divergence, rel=2e-3)
    assert -float(loss.discriminator(real / 20, fake / 20)) < divergence


def test_the_saturating_f_gan_generator_lowers_the_bound_itself():
    loss, real = losses.FGAN("pearson", saturating=True), np.zeros(2)
    assert float(loss.generator([1.0, 2.0])) == pytest.approx(-float(loss.discriminator(real, [1.0, 2.0])))


def test_the_paired_relativistic_loss():
    real, fake, loss = np.array([1.0, -2.0]), np.array([0.5, 1.0]), losses.Relativistic()
    assert float(loss.discriminator(real, fake)) == pytest.approx(np.log1p(np.exp([-0.5, 3])).mean())
    assert float(loss.generator(fake, real)) == pytest.approx(np.log1p(np.exp([0.5, -3])).mean())
    with pytest.raises(kgan.InputError, match="real logits"):
        loss.generator(fake)


@pytest.mark.parametrize("name", losses.LOSSES)
@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
def test_extreme_logits_stay_finite(name, dtype):
    loss = losses.get(name)
    real, fake = (tf.constant(values, "float32") for values in ([100, -100, 100, -100], [100, 100, -100, -100]))
    with tf.GradientTape() as tape:
        tape.watch([real, fake])
        narrow = [tf.cast(logits, dtype) for logits in (real, fake)]
        values = [loss.discriminator(*narrow), loss.generator(*narrow[::-1])]
    assert np.isfinite(values).all()
    # An exponential's slope there is beyond float16 itself.
    if dtype != "float16" or name not in ("kl", "reverse_kl", "squared_hellinger"):
        assert np.isfinite(tape.gradient(values, [real, fake])).all()


@pytest.mark.parametrize("name", [name for name in losses.LOSSES if name != "least_squares"])
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(logit=st.floats(-3, 3))
def test_the_generator_gains_from_a_higher_logit(name, logit):
    loss = losses.get(name)
    assert loss.generator([logit + 0.5], [0.0]) < loss.generator([logit], [0.0])


def test_feature_matching():
    assert float(losses.feature_matching(real=[[0, 0], [2, 4]], fake=[[1, 0], [1, 0]])) == (0 + 2**2) / 2


@pytest.mark.parametrize("make", [*losses.LOSSES.values(), *losses.PENALTIES.values(), lambda: losses.R2(3, every=2)])
def test_serialisation(make):
    original = make()
    copy = keras.saving.deserialize_keras_object(keras.saving.serialize_keras_object(original))
    assert type(copy) is type(original)
    assert repr(copy) == repr(original)


def test_names_take_literal_arguments_only(tmp_path):
    assert repr(losses.get_penalty("R1(0.5, every=4)")) == "R1(every=4, schedule=None, gamma=0.5)"
    for text in (f"hinge(open({str(tmp_path / 'x')!r}, 'w'))", "hinge(margin=2)", "hinge(", "hinge() + 1"):
        with pytest.raises(kgan.InputError, match="can't read the loss"):
            losses.get(text)
    assert not list(tmp_path.iterdir())
