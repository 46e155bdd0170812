"""Non-finite updates, loss scaling and bad input."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan.models import player
from tests.helpers import SHAPE, assert_same, fix_latents, images, moved, sequential_gan, sgd, state_of


def test_a_nan_batch_is_skipped_and_counted_and_poisons_nothing():
    gan = sequential_gan()
    gan.compile(penalties=["lecam"])
    gan.train_on_batch(images())
    d_state = [v.numpy() for v in gan.discriminator.weights + gan.d_optimizer.variables + gan.optimizer.state]
    logs = gan.train_on_batch(images() * np.nan, return_dict=True)
    assert logs["skipped_updates"] == gan.skipped_updates == 1
    assert_same(gan.discriminator.weights + gan.d_optimizer.variables + gan.optimizer.state, d_state)
    assert all(np.isfinite(value).all() for value in state_of(gan))
    assert np.isfinite(gan.train_on_batch(images(), return_dict=True)["d_loss"])


def test_ten_skips_in_a_row_stop_the_run_and_leave_the_checkpoint(tmp_path):
    gan = sequential_gan()
    gan.compile()
    good, bad = images(8), images(8) * np.nan
    batches = tf.data.Dataset.from_tensor_slices(np.stack([good] + [bad] * 9 + [good] * 2 + [bad] * 12))
    checkpoint = keras.callbacks.ModelCheckpoint(tmp_path / "model.keras")
    with pytest.raises(kgan.DivergenceError, match=r"10 updates in a row.*step 22"):
        gan.fit(batches, steps_per_epoch=12, epochs=2, callbacks=[checkpoint], verbose=0)
    kept = kgan.load(tmp_path / "model.keras")
    assert (kept.steps.numpy(), kept.skipped_updates) == (12, 9)
    assert all(np.isfinite(value).all() for value in state_of(kept))


@pytest.mark.parametrize(("policy", "tolerance"), [("mixed_float16", 0.02), ("mixed_bfloat16", 0.1)])
def test_a_mixed_precision_step_is_close_to_the_float32_step(policy, tolerance):
    def step(policy):
        keras.utils.set_random_seed(0)
        keras.config.set_dtype_policy(policy)
        gan = sequential_gan(norm=False)
        gan.compile(**sgd(), penalties=["r1"])
        fix_latents(gan, images(16, (4,)))
        before = np.concatenate([np.ravel(weight) for weight in gan.trainable_weights])
        assert gan.train_on_batch(images(), return_dict=True)["skipped_updates"] == 0
        return np.concatenate([np.ravel(weight) for weight in gan.trainable_weights]) - before

    exact = step("float32")
    assert 0 < np.linalg.norm(step(policy) - exact) < tolerance * np.linalg.norm(exact)


def test_an_overflow_skips_one_network_and_lowers_its_scale(monkeypatch):
    monkeypatch.setattr(player, "LOSS_SCALE_PATIENCE", 1)
    keras.config.set_dtype_policy("mixed_float16")
    gan = sequential_gan(norm=False)
    gan.compile(**sgd())
    gan.d_player.loss_scale.assign(2.0**24)
    g_before, d_before = gan.generator.get_weights(), gan.discriminator.get_weights()
    gan.train_on_batch(images())
    assert_same(gan.discriminator.get_weights(), d_before)
    assert moved(g_before, gan.generator.get_weights())
    assert gan.d_player.loss_scale.numpy() == 2.0**23
    assert gan.g_player.loss_scale.numpy() == 2 * player.INITIAL_LOSS_SCALE
    assert gan.d_player.failures.numpy() == 0


@pytest.mark.parametrize("as_dataset", [False, True])
@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((images() + 1) * 127.5, r"must lie in \[-1, 1\]"),
        (((images() + 1) * 127.5).astype("uint8"), r"must lie in \[-1, 1\]"),
        (images(shape=(8, 8, 3)), r"shape \(8, 8, 1\).*\(8, 8, 3\)"),
        (images(shape=(8, 8)), r"shape \(8, 8, 1\).*\(8, 8\)"),
        ((images(), np.zeros(16, "int32")), "unconditional"),
    ],
)
def test_bad_data_is_refused_before_training(data, message, as_dataset):
    gan = sequential_gan()
    gan.compile()
    with pytest.raises(kgan.InputError, match=message):
        gan.fit(tf.data.Dataset.from_tensor_slices(data).batch(8) if as_dataset else data, verbose=0)
    assert gan.steps.numpy() == 0


def test_images_between_0_and_1_get_a_warning():
    gan = sequential_gan()
    gan.compile()
    with pytest.warns(UserWarning, match="2 \\* x - 1"):
        gan.evaluate(images() / 2 + 0.5, verbose=0)


def dense(inputs, *layers):
    return keras.Sequential([keras.Input(inputs), *layers])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda g: kgan.models.GAN(g, dense((5,), keras.layers.Dense(1))), "discriminator takes"),
        (lambda g: kgan.models.GAN(g, dense(SHAPE, keras.layers.Dense(1, "sigmoid"))), "remove the sigmoid"),
        (lambda g: kgan.models.GAN(g, dense(SHAPE, keras.layers.Dense(1)), num_classes=3), "two inputs"),
        (lambda g: kgan.models.GAN(keras.Sequential([keras.layers.Dense(1)]), g), "latent_dim"),
        (lambda g: kgan.models.GAN(dense((4,), keras.layers.Dense(64, "sigmoid"), g.layers[-1]), g), "ends in tanh"),
        (lambda g: kgan.models.GAN(g, dense(SHAPE, keras.layers.Dense(1, trainable=False))).compile(), "no trainable"),
        (lambda g: sequential_gan(average=0.999), "average must be"),
        (lambda g: sequential_gan(prior="cauchy"), "prior"),
        (lambda g: sequential_gan().compile(loss="hinje"), "unknown loss 'hinje'.*hinge"),
        (lambda g: sequential_gan().compile(d_steps=0), "whole number"),
        (lambda g: sequential_gan().compile(penalties=["r1", "r1"]), "once"),
        (lambda g: sequential_gan().compile(mismatch=0.5), "takes \\[examples, labels\\]"),
        (lambda g: sequential_gan().compile(*[keras.optimizers.Adam()] * 2), "new optimizer"),
        (lambda g: sequential_gan().compile(keras.optimizers.Adam(use_ema=True)), "use_ema"),
        (lambda g: sequential_gan().fit("photos/"), "kgan.data.images"),
        (lambda g: sequential_gan().fit(images(4), batch_size=8), "don't fill one batch"),
    ],
)
def test_mistakes_in_building_are_named(make, message):
    with pytest.raises(kgan.InputError, match=message):
        make(sequential_gan().generator)
