import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan import networks
from tests.helpers import SHAPE, assert_same, fix_latents, images, sgd

CENTRES = np.array([[-2, 0], [2, 0], [0, 2]], "float32")


def vector_gan(conditioning="concat", **options):
    generator = networks.mlp_generator((2,), 3, latent_dim=4, width=32)
    return kgan.models.GAN(
        generator, networks.mlp_discriminator((2,), 3, width=32, conditioning=conditioning), **options
    )


@pytest.mark.parametrize("kind", ["concat", "projection", "auxiliary", "vector"])
def test_each_condition_learns_its_own_cluster(kind):
    labels = np.arange(960) % 3
    points = CENTRES[labels] + 0.1 * images(960, (2,))
    table = np.eye(3, dtype="float32") - 0.5 if kind == "vector" else np.arange(3)
    gan = vector_gan() if kind == "vector" else vector_gan(kind, num_classes=3)
    adams = [keras.optimizers.Adam(2e-3, 0.0, 0.99) for _ in range(2)]
    gan.compile(*adams, penalties=["r1(0.1)"], mismatch=0.5 if kind == "vector" else 0)
    gan.fit(points, table[labels], batch_size=64, epochs=50, verbose=0)
    for label, centre in enumerate(CENTRES):
        assert np.linalg.norm(gan.generate(100, seed=0, labels=table[label]).mean(axis=0) - centre) < 0.5


def test_mismatched_pairs_are_negatives_unless_their_conditions_are_equal():
    gan, real, latents = vector_gan(), images(4, (2,)), images(4, (4,))
    conditions = np.eye(3, dtype="float32")[[0, 1, 1, 2]]
    gan.compile(loss="wasserstein", mismatch=0.25)
    fix_latents(gan, latents)
    fake = gan.discriminator([gan.generator([latents, conditions]).numpy(), conditions]).numpy()
    wrong = gan.discriminator([real, conditions[[3, 0, 1, 2]]]).numpy()
    wrong[2] = fake[2]
    expected = 0.75 * fake.mean() + 0.25 * wrong.mean() - np.mean(gan.discriminator([real, conditions]))
    assert gan.test_on_batch(real, conditions, return_dict=True)["d_loss"] == pytest.approx(expected, rel=1e-4)


def test_an_image_as_the_condition(tmp_path):
    latents, hint, example = keras.Input((4,)), keras.Input((8, 8, 2)), keras.Input(SHAPE)
    x = kgan.layers.ConcatCondition()(keras.layers.Reshape((4, 4, 1))(keras.layers.Dense(16)(latents)), hint)
    generator = keras.Model([latents, hint], kgan.layers.UpBlock(1, norm=None, activation="tanh")(x))
    patches = kgan.layers.DownBlock(1, norm=None, activation=None)(kgan.layers.ConcatCondition()(example, hint))
    gan = kgan.models.GAN(generator, keras.Model([example, hint], patches))
    gan.compile(**sgd(), mismatch=0.5)
    hints = images(16, (8, 8, 2))
    gan.fit(images(), hints, batch_size=8, verbose=0)
    assert gan.g_optimizer.iterations.numpy() == 2
    first, second = gan.generate(latents=np.zeros((2, 4)), labels=hints[:2])
    assert first.shape == SHAPE
    assert not np.allclose(first, second)
    assert gan.export(tmp_path / "generator.tflite").error < 1e-5


def test_a_users_networks_get_class_numbers_in_the_shape_they_declare():
    def network(size, outputs):
        x, label = keras.Input((size,)), keras.Input((1,), dtype="int32")
        embedded = keras.layers.Flatten()(keras.layers.Embedding(3, 5)(label))
        return keras.Model([x, label], keras.layers.Dense(outputs)(keras.layers.Concatenate()([x, embedded])))

    gan = kgan.models.GAN(network(4, 2), network(2, 1), num_classes=3, average=False)
    gan.compile()
    gan.fit(images(8, (2,)), np.arange(8, dtype="uint8") % 3, verbose=0)
    assert_same([gan.generate(1, seed=0, labels=2)], [gan.generator([gan.latents(1, 0), np.array([[2]])])], 1e-6)


def test_labels_by_name_and_by_default(tmp_path):
    gan = vector_gan(num_classes=3)
    gan.compile()
    gan.fit(kgan.data.images((images(6, (2,)), ["b", "c", "a"] * 2), batch_size=6, labels=True), verbose=0)
    gan.save(tmp_path / "model.keras")
    gan = kgan.load(tmp_path / "model.keras")
    by_number = gan.generate(labels=[1, 2, 0], seed=4)
    assert_same([gan.generate(labels=["b", "c", "a"], seed=4), gan.generate(3, seed=4)], [by_number] * 2)
    with pytest.raises(kgan.InputError, match="unknown class 'd'"):
        gan.generate(labels="d")
    with pytest.raises(kgan.InputError, match="the data's are"):
        gan.fit(kgan.data.images((images(6, (2,)), ["x", "y", "z"] * 2), batch_size=6, labels=True), verbose=0)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.array([0, 1, 2, 3]), "label 3 is out of range"),
        (np.array([0, 1, 2, -1]), "label -1 is out of range"),
        (np.array([0, 1, 2, 0.5]), "label 0.5 is out of range"),
        (np.eye(4, 3), r"class numbers of shape \(4,\)"),
    ],
)
def test_bad_labels(labels, message):
    gan, points = vector_gan(num_classes=3), images(4, (2,))
    gan.compile()
    for call in (
        lambda: gan.fit(points, labels, verbose=0),
        lambda: gan.fit(tf.data.Dataset.from_tensors((points, labels)), verbose=0),
        lambda: gan.generate(labels=labels),
        lambda: gan.predict([images(4, (4,)), labels], verbose=0),
    ):
        with pytest.raises(kgan.InputError, match=message):
            call()
    with pytest.raises(kgan.InputError, match="no labels were given"):
        gan.fit(points, verbose=0)
