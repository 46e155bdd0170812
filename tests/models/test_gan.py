"""The training step, against the same algorithm written with plain gradient tapes."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from tests.helpers import SHAPE, assert_same, fix_latents, images, moved, sequential_gan, sgd, state_of

LATENTS = np.random.default_rng(1).normal(size=(32, 4)).astype("float32")


def copy_of(network):
    copy = keras.models.clone_model(network)
    copy.set_weights(network.get_weights())
    return copy


def descend(optimizer, network, loss):
    with tf.GradientTape() as tape:
        value = loss() + sum(network.losses)
    optimizer.apply(tape.gradient(value, network.trainable_weights), network.trainable_weights)
    return float(value)


def r1(discriminator, real, gamma):
    real = tf.constant(real)
    with tf.GradientTape() as tape:
        tape.watch(real)
        logits = discriminator(real, training=True)
    return gamma / 2 * tf.reduce_sum(tape.gradient(logits, real) ** 2) / len(real)


@pytest.mark.parametrize(
    "optimizer",
    [
        lambda: keras.optimizers.Adam(1e-2, 0.5, epsilon=1e-3),
        lambda: keras.optimizers.SGD(0.1, momentum=0.9, weight_decay=0.1, global_clipnorm=0.5),
        lambda: keras.optimizers.RMSprop(keras.optimizers.schedules.ExponentialDecay(1e-2, 1, 0.5), epsilon=1e-4),
    ],
)
def test_steps_equal_a_plain_loop(optimizer, monkeypatch):
    monkeypatch.setattr(kgan.backend.tensorflow_kernels, "WORTH_FUSING", 0)
    gan, real = sequential_gan(), images(8)
    g, d, g_optimizer, d_optimizer = copy_of(gan.generator), copy_of(gan.discriminator), optimizer(), optimizer()
    gan.compile(optimizer(), optimizer(), penalties=[kgan.losses.R1(2.0)])
    fix_latents(gan, LATENTS)

    def d_loss():
        real_logits, fake_logits = d(real, training=True), d(g(LATENTS[:8], training=True), training=True)
        return tf.reduce_mean(tf.nn.softplus(-real_logits) + tf.nn.softplus(fake_logits)) + r1(d, real, 2.0)

    def g_loss():
        return tf.reduce_mean(tf.nn.softplus(-d(g(LATENTS[:8], training=True), training=True)))

    for _ in range(3):
        logs = gan.train_on_batch(real, return_dict=True)
        assert logs["d_loss"] + logs["r1"] == pytest.approx(descend(d_optimizer, d, d_loss), rel=1e-3)
        assert logs["g_loss"] == pytest.approx(descend(g_optimizer, g, g_loss), rel=1e-3)
    assert_same(gan.trainable_weights, g.trainable_weights + d.trainable_weights, 1e-4)


def test_a_lazy_penalty_is_an_update_of_its_own_with_more_weight():
    gan, real = sequential_gan(norm=False), images(8)
    g, d = copy_of(gan.generator), copy_of(gan.discriminator)
    gan.compile(**sgd(), loss="wasserstein", penalties=[kgan.losses.R1(1.0, every=3)], d_steps=100)
    fix_latents(gan, LATENTS)
    for step in range(4):
        gan.train_on_batch(real)
        descend(keras.optimizers.SGD(0.1), d, lambda: tf.reduce_mean(d(g(LATENTS[:8])) - d(real)))
        if step % 3 == 0:
            descend(keras.optimizers.SGD(0.1), d, lambda: 3 * r1(d, real, 1.0))
    assert_same(gan.discriminator.weights, d.weights, 1e-5)


def test_a_lazy_penalty_makes_no_update_while_its_schedule_is_zero():
    gan, late = sequential_gan(norm=False), kgan.schedules.Piecewise([0, 1], [24])
    gan.compile(penalties=[kgan.losses.R1(every=2, schedule=late)])
    assert ["r1" in gan.train_on_batch(images(8), return_dict=True) for _ in range(6)] == [0, 0, 0, 0, 1, 0]
    assert gan.d_optimizer.iterations.numpy() == 7


def test_fast_is_penalised_only_from_100_kimg():
    gan = kgan.presets.fast.build((8, 8, 1), width=4, d_width=4)
    assert "r1" not in gan.phases(0, 99_999)
    gan.images_seen.assign(100_000)
    assert gan.train_on_batch(images(8, (8, 8, 1)), return_dict=True)["r1"] > 0


def test_regularisers_join_the_loss():
    def network(inputs, outputs):
        dense = keras.layers.Dense(outputs, kernel_regularizer=keras.regularizers.L2(0.5), activity_regularizer="l1")
        return keras.Sequential([keras.Input((inputs,)), dense])

    gan = kgan.models.GAN(network(4, 2), network(2, 1))
    g, d = copy_of(gan.generator), copy_of(gan.discriminator)
    gan.compile(**sgd(), loss="wasserstein")
    fix_latents(gan, LATENTS)
    real = images(8, (2,))
    gan.train_on_batch(real)
    descend(keras.optimizers.SGD(0.1), d, lambda: -tf.reduce_mean(d(real)) + tf.reduce_mean(d(g(LATENTS[:8]))))
    descend(keras.optimizers.SGD(0.1), g, lambda: -tf.reduce_mean(d(g(LATENTS[:8]))))
    assert_same(gan.trainable_weights, g.weights + d.weights, 1e-6)


def test_the_generator_moves_on_every_kth_step_and_less_often_early_on():
    gan = sequential_gan()
    gan.compile(d_steps=kgan.schedules.CriticSteps(2, early_steps=4, early_images=32))
    updates = []
    for _ in range(8):
        assert {"d_loss", "g_loss"} <= set(gan.train_on_batch(images(8), return_dict=True))
        updates.append(int(gan.g_optimizer.iterations.numpy()))
    assert updates == [0, 0, 0, 1, 1, 2, 2, 3]
    assert (gan.d_optimizer.iterations.numpy(), gan.steps.numpy(), gan.images_seen.numpy()) == (8, 8, 64)


def test_a_larger_generator_batch():
    gan = sequential_gan(norm=False)
    g = copy_of(gan.generator)
    gan.compile(**sgd(), loss="hinge", g_batch_factor=2)
    fix_latents(gan, LATENTS)
    gan.train_on_batch(images(8))
    descend(keras.optimizers.SGD(0.1), g, lambda: -tf.reduce_mean(gan.discriminator(g(LATENTS[:16]))))
    assert_same(gan.generator.weights, g.weights, 1e-6)


@pytest.mark.parametrize("functional", [False, True])
def test_feature_matching_uses_what_the_last_layer_is_given(functional):
    gan, real = sequential_gan(norm=False), images(8)
    layers = gan.discriminator.layers
    if functional:
        x = inputs = keras.Input(SHAPE)
        for layer in layers:
            x = layer(x)
        gan = kgan.models.GAN(gan.generator, keras.Model(inputs, x))
    fake = gan.generator(LATENTS[:8])
    gan.compile(**sgd(), feature_matching=1.0)
    fix_latents(gan, LATENTS)
    logs = gan.train_on_batch(real, return_dict=True)
    assert logs["g_loss"] == pytest.approx(np.mean(np.mean(layers[0](real) - layers[0](fake), axis=0) ** 2), rel=1e-4)


def test_the_decay_scales_both_learning_rates_and_resumes(tmp_path):
    def step_sizes(decay):
        keras.utils.set_random_seed(0)
        gan = sequential_gan(norm=False)
        gan.compile(**sgd(1e-3), decay=decay)
        gan.images_seen.assign(15)
        gan.save(tmp_path / "model.keras")
        gan = kgan.load(tmp_path / "model.keras")
        before = [weight.numpy() for weight in gan.trainable_weights]
        gan.train_on_batch(images(8))
        return [np.linalg.norm(weight.numpy() - old) for weight, old in zip(gan.trainable_weights, before, strict=True)]

    halved = step_sizes(kgan.schedules.LinearDecay(start=10, end=20))
    np.testing.assert_allclose(halved, np.multiply(step_sizes(None), 0.5), rtol=0.03)


def test_weight_clipping_holds_the_discriminator_alone():
    gan = sequential_gan(cls=kgan.models.WGAN)
    gan.compile(penalties=["weight_clipping(0.02)"], d_steps=1)
    logs = gan.fit(images(), batch_size=8, verbose=0).history
    assert max(np.abs(weight).max() for weight in gan.discriminator.trainable_weights) == pytest.approx(0.02)
    assert np.abs(gan.generator.trainable_weights[0]).max() > 0.1
    assert logs["distance"] == pytest.approx(np.negative(logs["d_loss"]))


def test_frozen_layers_stay():
    gan = sequential_gan()
    gan.discriminator.layers[0].trainable = False
    gan.compile()
    frozen, last = gan.discriminator.layers[0].get_weights(), gan.discriminator.layers[-1].get_weights()
    gan.train_on_batch(images())
    assert_same(gan.discriminator.layers[0].get_weights(), frozen)
    assert moved(last, gan.discriminator.layers[-1].get_weights())


def test_subclassed_and_unbuilt_networks():
    class Generator(keras.Model):
        def __init__(self):
            super().__init__()
            self.dense = keras.layers.Dense(2)

        def call(self, latents):
            return self.dense(latents)

    gan = kgan.models.GAN(Generator(), keras.Sequential([keras.layers.Dense(1)]), latent_dim=3)
    gan.compile()
    before = gan.generate(2, seed=0)
    gan.fit(images(8, (2,)), verbose=0)
    assert moved([before], [gan.generate(2, seed=0)])


@pytest.mark.parametrize("mode", [{"run_eagerly": True}, {"jit_compile": True}])
def test_eager_and_xla_steps_equal_the_graph_step(mode):
    def train(**options):
        keras.utils.set_random_seed(0)
        gan = kgan.presets.dcgan.build((16, 16, 1), width=4, latent_dim=4, penalties="r1", **sgd(0.01), **options)
        fix_latents(gan, LATENTS)
        gan.fit(images(16, (16, 16, 1)), batch_size=8, verbose=0)
        return state_of(gan)

    assert_same(train(**mode), train(), 1e-5)


def test_xla_steps_draw_new_latents():
    gan = sequential_gan(norm=False)
    gan.compile(**sgd(0.0), jit_compile=True)
    logs = gan.fit(images(8), batch_size=8, epochs=3, shuffle=False, verbose=0).history
    assert len(set(logs["real_score"])) == 1 and len(set(logs["fake_score"])) == 3
