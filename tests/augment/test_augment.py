import warnings

import keras
import numpy as np
import pytest
import scipy.ndimage
import tensorflow as tf

import kgan
from kgan.augment import ADA, DiffAugment, FadingBlur, geometry
from tests.helpers import assert_same, dot, images, random_direction, sequential_gan, sgd, slope

EVERY_KIND = {
    "blits": lambda: ADA(1.0, geometry=0, colour=0),
    "geometry": lambda: ADA(1.0, blits=0, colour=0),
    "colour and cutout": lambda: ADA(1.0, blits=0, geometry=0, cutout=1),
    "diffaugment": DiffAugment,
    "blur": lambda: FadingBlur(2.0),
}


def test_at_p_0_nothing_changes():
    x = images(2, (12, 20, 3))
    assert_same([ADA(cutout=1)(x, 0)], [x], 1e-5)


def test_blits_move_whole_pixels():
    x, m = images(1, (12, 12, 2)), geometry.IDENTITY
    moved = np.asarray(geometry.warp(x, geometry.shifted(m, 2.0, -1.0)))
    assert_same([moved], [np.pad(x, ((0, 0), (0, 1), (2, 0), (0, 0)), "reflect")[:, 1:, :-2]], 1e-5)
    # The filter is not quite symmetric, so only a smooth image comes through a flip unchanged.
    smooth = scipy.ndimage.gaussian_filter(x, (0, 2, 2, 0), mode="mirror")
    assert_same([geometry.warp(smooth, geometry.turned(m, np.float32(np.pi / 2)))], [np.rot90(smooth, 1, (1, 2))], 0.02)


def test_each_change_happens_with_probability_p():
    x = np.tile(np.float32([0.5, -0.2, 0.1]), (4000, 1, 1, 1))
    unchanged = np.abs(ADA(0.2, blits=0, geometry=0)(x, 0) - x).max(axis=(1, 2, 3)) < 1e-6
    assert unchanged.mean() == pytest.approx(0.8**4 * 0.9, abs=0.03)  # a flip of luma is chosen half the time


@pytest.mark.parametrize("channels", [1, 2, 4, 6])
def test_colour_leaves_other_channels_alone(channels):
    x, colours = images(3, (8, 12, channels)), 3 if channels > 2 else 1
    for augmentation in (ADA(1.0, blits=0, geometry=0), DiffAugment(translation=False, cutout=False)):
        y = np.asarray(augmentation(x, 0))
        assert_same([y[..., colours:]], [x[..., colours:]])
        assert np.abs(y - x)[..., :colours].mean() > 0.1


def test_the_blur_is_the_papers_and_then_stops():
    impulse = np.zeros((1, 21, 21, 1), "float32")
    impulse[0, 10, 10] = 1
    blur, offsets = FadingBlur(4.0, 1000), np.arange(-10, 11)
    kernel = np.where(abs(offsets) <= 6, 2.0 ** -((offsets / 2) ** 2), 0)
    assert_same([blur(impulse, images_seen=500)[0, ..., 0]], [np.outer(kernel, kernel) / kernel.sum() ** 2], 1e-6)
    assert (blur.is_active(900), blur.is_active(920)) == (True, False)


@pytest.mark.parametrize("make", EVERY_KIND.values(), ids=EVERY_KIND)
def test_a_gradient_penalty_through_it_matches_finite_differences(make):
    augmentation, x, head = make(), images(2, (8, 12, 3)), images(2, (8, 12, 3), seed=1)
    seed = keras.random.SeedGenerator(0)

    @tf.function(autograph=False)
    def penalty_and_gradient(x):
        def penalty(x):
            return kgan.losses.R1(1.0)(lambda x: tf.tanh(augmentation(x, seed)) * head, x, x)

        with kgan.backend.Scope():  # which also holds the seed still
            value, pullback = kgan.backend.differentiate(penalty, x)
            return value, pullback(tf.ones(()))[0]

    gradient = penalty_and_gradient(x)[1].numpy()
    direction = [gradient / np.linalg.norm(gradient) + random_direction([x])[0]]
    assert slope(lambda p: penalty_and_gradient(p[0])[0], [x], direction) == pytest.approx(
        dot([gradient], direction), rel=0.01
    )


def test_p_follows_overfitting_and_stays_within_bounds():
    ada = ADA(speed=10_000)
    observe = kgan.backend.compile_function(lambda logits: ada.observe(logits, 50), ada.variables)

    def path(logits, steps):
        return [(float(observe(np.float32(logits))["augment_p"]), ada.review())[0] for _ in range(steps)]

    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        rising = path([1] * 10, 10_000)
    assert rising[100] == pytest.approx(100 * 50 / 10_000)
    assert max(rising) == rising[-1] == 1
    assert sum("reached 1" in str(warning.message) for warning in caught) == 1
    falling = path([1] * 7 + [-1] * 3, 400)
    assert min(falling) == falling[-1] == 0


def test_p_rises_as_a_discriminator_learns_a_few_images_by_heart(tmp_path):
    gan = sequential_gan(norm=False)
    gan.compile(keras.optimizers.SGD(0.0), keras.optimizers.Adam(0.05), augment="ada(speed=20000)")
    history = gan.fit(images(8), batch_size=8, epochs=3, steps_per_epoch=40, verbose=0).history
    assert 0 < history["augment_p"][1] < history["augment_p"][2] < 1
    gan.save(tmp_path / "model.keras")
    assert kgan.load(tmp_path / "model.keras").augmentations[0].adapted.numpy() == gan.augmentations[0].adapted.numpy()


def test_vectors_are_refused():
    gan = kgan.presets.fast.build((2,), augment="diffaugment")
    with pytest.raises(kgan.InputError, match="augmentation is for images"):
        gan.fit(images(8, (2,)), verbose=0)


@pytest.mark.parametrize("pipeline", [False, True])
def test_diffaugment_waits_for_its_epochs(pipeline):
    data = tf.data.Dataset.from_tensor_slices(images(16)).batch(8) if pipeline else images(16)

    def scores(augment):
        keras.utils.set_random_seed(0)
        gan = sequential_gan(norm=False)
        gan.compile(**sgd(0.0), augment=augment)
        return gan.fit(data, batch_size=8, epochs=4, shuffle=False, verbose=0).history["real_score"]

    plain = scores(None)
    assert np.equal(scores("diffaugment(after_epochs=2, by_kimg=1)"), plain).tolist() == [True, True, False, False]
    assert np.equal(scores("diffaugment(after_epochs=2, by_kimg=0.016)"), plain).tolist() == [True, False, False, False]
