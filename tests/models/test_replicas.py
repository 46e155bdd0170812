"""Two replicas on two logical CPUs."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from tests.helpers import assert_same, fix_latents, images, sequential_gan, sgd, state_of


def assert_replicas_agree(gan):
    assert_same(*zip(*(variable.value.values for variable in gan.state_variables()), strict=True))


@pytest.mark.parametrize(
    ("model", "training"),
    [
        ({"norm": False}, {"penalties": ["r1(every=2)"], "d_steps": 2}),
        ({"synchronized": True}, {"penalties": ["r1"]}),
        ({"norm": False, "cls": kgan.models.UnrolledGAN, "unroll_steps": 2}, {"loss": "minimax"}),
    ],
)
def test_two_replicas_equal_one_device(two_replicas, model, training, monkeypatch):
    if "d_steps" in training:  # the fused update, which a model this small wouldn't get
        monkeypatch.setattr(kgan.backend.tensorflow_kernels, "WORTH_FUSING", 0)

    def train(strategy, weights=None):
        with strategy.scope():
            gan = sequential_gan(**model)
            gan.compile(keras.optimizers.SGD(0.1, 0.5), keras.optimizers.SGD(0.1, global_clipnorm=0.5), **training)
        start = weights or gan.get_weights()
        gan.set_weights(start)
        fix_latents(gan, images(8, (4,)))
        return gan, start, gan.fit(images(32), batch_size=8, verbose=0).history

    one, start, one_logs = train(tf.distribute.get_strategy())
    two, _, two_logs = train(two_replicas, start)
    assert_same(state_of(two), state_of(one), 2e-5)
    assert two_logs["d_loss"] == pytest.approx(one_logs["d_loss"], rel=1e-4)


@keras.saving.register_keras_serializable("tests")
class Witness(kgan.models.GAN):
    """Logs each replica's first latent and its dropout mask, under keys of their own."""

    def train_step(self, batch):
        mask = self.discriminator.layers[-2](keras.ops.ones((1, 20)), training=True)
        seen = {
            "latent": self.draw_latents(1)[0, 0],
            "mask": keras.ops.sum(mask * 2.0 ** np.arange(20, dtype="float32")),
        }
        for replica in range(2):
            mine = keras.ops.cast(kgan.backend.replica_index() == replica, "float32")
            self.log(**{f"{name}{replica}": value * mine for name, value in seen.items()})
        return super().train_step(batch)


def test_replicas_and_steps_draw_different_noise_and_keep_the_same_state(two_replicas):
    with two_replicas.scope():
        gan = sequential_gan(dropout=0.5, cls=Witness)
        gan.compile(penalties=["lecam"])
    logs = gan.fit(images(8), batch_size=8, epochs=3, verbose=0).history
    assert len(set(logs["latent0"] + logs["latent1"])) == len(set(logs["mask0"] + logs["mask1"])) == 6
    assert_replicas_agree(gan)


def test_phases_and_loss_scaling_give_exact_update_counts(two_replicas):
    keras.config.set_dtype_policy("mixed_float16")
    with two_replicas.scope():
        gan = sequential_gan(norm=False)
        optimizers = sgd(0.001)
    with pytest.raises(kgan.InputError, match="outside the strategy"):
        gan.compile(**sgd())
    gan.compile(**optimizers, penalties=["r1(0.1, every=4)"], d_steps=5)
    gan.fit(images(80), batch_size=8, validation_data=images(), verbose=0)
    assert (gan.g_optimizer.iterations.numpy(), gan.d_optimizer.iterations.numpy()) == (2, 10 + 3)
    assert gan.images_seen.numpy() == 80
    assert_same([gan.predict(gan.latents(4, 0), verbose=0)], [gan.generate(4, seed=0)], 1e-6)
    assert_replicas_agree(gan)


def test_nan_on_one_replica_skips_the_update_on_both(two_replicas):
    with two_replicas.scope():
        gan = sequential_gan()
        gan.compile()
    data = images(8)
    data[-1] = np.nan
    assert gan.fit(data, batch_size=8, verbose=0).history["skipped_updates"] == [1]
    assert_replicas_agree(gan)


def test_batches_that_cannot_be_shared_evenly(two_replicas):
    with two_replicas.scope():
        gan = sequential_gan()
        gan.compile()
    gan.fit(tf.data.Dataset.from_tensor_slices(images(17)).batch(8), verbose=0)
    assert (gan.images_seen.numpy(), gan.skipped_updates) == (16, 0)
    gan.fit(tf.data.Dataset.from_tensor_slices(images(17)).batch(8), steps_per_epoch=1, epochs=3, verbose=0)
    assert gan.images_seen.numpy() == 32  # the short batch came first in its epoch
    with pytest.raises(kgan.InputError, match=r"batch of 7.*2 replicas"):
        gan.fit(images(), batch_size=7, verbose=0)
