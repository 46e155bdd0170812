import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan import layers, networks
from tests.helpers import assert_same, images

SHAPE = (256, 256, 3)


@pytest.mark.parametrize(
    ("make", "count"),
    [
        (lambda: networks.unet_generator(SHAPE), 54_413_955),
        (lambda: networks.patch_discriminator(SHAPE, 3), 2_768_705),
        (lambda: networks.resnet_translator(SHAPE), 11_378_179),
        (lambda: networks.resnet_translator((128, 128, 3)), 7_837_699),
        (lambda: networks.patch_discriminator(SHAPE, norm="instance"), 2_764_737),
    ],
)
def test_parameter_counts_are_the_papers(make, count):
    assert sum(np.prod(weight.shape) for weight in make().trainable_weights) == count


def test_dropout_follows_the_three_doublings_after_the_innermost():
    unet = networks.unet_generator(SHAPE, width=1)
    dropped = [layer.output for layer in unet.layers if isinstance(layer, keras.layers.Dropout)]
    assert [x.shape[1] for x in keras.Model(unet.input, dropped)(images(1, SHAPE))] == [4, 8, 16]


@pytest.mark.parametrize(("depth", "logits", "field"), [(0, 256, 1), (1, 126, 16), (3, 30, 70), (4, 14, 142)])
def test_patch_sizes(depth, logits, field):
    """With no norm, whose statistics would tie every pixel to every logit."""
    network, x = networks.patch_discriminator(SHAPE, width=2, depth=depth, norm=None), tf.constant(images(1, SHAPE))
    with tf.GradientTape() as tape:
        tape.watch(x)
        scores = network(x)
        middle = scores[0, logits // 2, logits // 2]
    seen = np.abs(tape.gradient(middle, x)[0]).sum(axis=-1) > 0
    assert (scores.shape, seen.any(axis=0).sum(), seen.any(axis=1).sum()) == ((1, logits, logits, 1), field, field)


def test_a_patch_that_is_too_deep_is_refused():
    with pytest.raises(kgan.InputError, match="depth from 0 to 2"):
        networks.patch_discriminator((16, 16, 3), depth=3)


@pytest.mark.parametrize(("padding", "side"), [(1, 2), (1, 9), (3, 4), (3, 9)])
def test_reflection_is_numpys(padding, side):
    x = images(2, (side, side + 1, 2))
    margins = ((0, 0), (padding, padding), (padding, padding), (0, 0))
    assert_same([layers.ReflectionPadding(padding)(x)], [np.pad(x, margins, "reflect")])


def test_the_pool_fills_and_then_swaps_half():
    pool = layers.ImagePool(5)
    pool.build((None, 1))
    show = tf.function(lambda x: pool(x, training=True))
    given = np.arange(1, 1201, dtype="float32").reshape(-1, 4, 1)
    shown = np.concatenate([show(batch) for batch in given]).ravel()
    swapped = shown != given.ravel()
    assert not swapped[:5].any()
    assert 0.45 < swapped.mean() < 0.55
    assert (shown <= given.ravel()).all()
    # Every image that went in has come out once, or is still there.
    assert sorted([*shown[swapped], *pool.images.numpy().ravel()]) == [1, 2, 3, 4, 5, *given.ravel()[swapped]]


@pytest.mark.parametrize("size", [(2, 2), (4, 6), (10, 12), (5, 7)])
@pytest.mark.parametrize(
    "make",
    [
        lambda: layers.PaddedConv(5, 4, 2),
        lambda: layers.PaddedConv(5, 3, reflect=True),
        lambda: layers.PaddedConvTranspose(5, 4),
        lambda: layers.PaddedConvTranspose(5, 3),
    ],
)
def test_the_fast_forms_for_one_image_match_the_plain_ones(make, size):
    layer, x = make(), tf.constant(images(2, (*size, 3)))

    def results(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = layer(x)[0]
            loss = tf.reduce_sum(tf.sin(10 * y))
        by_image, by_kernel = tape.gradient(loss, [x, layer.kernel])
        return y, by_image[0], by_kernel

    assert_same(results(x[:1]), results(x), 1e-3)
