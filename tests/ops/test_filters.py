import itertools

import keras
import numpy as np
import pytest
import scipy.signal
import scipy.special
import tensorflow as tf

import kgan
from kgan.backend import tensorflow_kernels
from kgan.ops import filters
from tests.helpers import assert_same, images


def upfirdn(x, taps, up, down, padding):
    """The definition, step by step."""
    taps = np.outer(taps, taps) if np.ndim(taps) == 1 else taps
    stuffed = np.zeros((len(x), x.shape[1] * up, x.shape[2] * up, x.shape[3]))
    stuffed[:, ::up, ::up] = x
    (top, bottom), (left, right) = np.broadcast_to(padding, (2, 2))
    padded = np.pad(stuffed, ((0, 0), (40, 40), (40, 40), (0, 0)))[:, 40 - top : bottom - 40, 40 - left : right - 40]
    return scipy.signal.convolve(padded, taps[None, :, :, None], "valid")[:, ::down, ::down]


@pytest.mark.parametrize(("up", "down"), [(1, 1), (2, 1), (4, 1), (1, 2), (2, 2)])
def test_the_kernel_and_the_plain_form_follow_the_definition(up, down):
    x = images(2, (17, 20, 3))
    for shape, padding in itertools.product([(3,), (4,), (12,), (6, 6)], [0, (2, 1), ((-3, 14), (9, -2))]):
        taps = images(1, shape)[0].astype("float64")
        margins = np.broadcast_to(padding, (2, 2)).tolist()
        results = [kgan.ops.fir(x, taps, up, down, padding), filters.plain_fir(tf.constant(x), taps, up, down, margins)]
        assert_same(results, [upfirdn(x, taps, up, down, padding)] * 2, 1e-4)


@pytest.mark.parametrize(("up", "down"), [(1, 1), (2, 1), (4, 1), (1, 2)])
def test_a_filters_gradient_is_that_of_the_plain_form(up, down):
    x = tf.constant(images(2, (17, 20, 3)))
    for shape, padding in itertools.product([(4,), (11,), (6, 5)], [(0, 0), (2, 1), ((-3, 14), (9, -2))]):
        taps, margins = images(1, shape)[0].astype("float64"), np.broadcast_to(padding, (2, 2)).tolist()
        with tf.GradientTape(persistent=True) as tape:
            tape.watch(x)
            results = [form(x, taps, up, down, margins) for form in (kgan.ops.fir, filters.plain_fir)]
        found, expected = (tape.gradient(y, x, tf.constant(images(2, y.shape[1:], seed=1))) for y in results)
        assert_same([found], [expected], 1e-4)


def test_a_long_axis_is_filtered_in_blocks():
    x, taps = images(1, (700, 12, 1)), images(1, (12,))[0].astype("float64")
    assert_same([filters.plain_fir(tf.constant(x), taps, 2, 1, [(5, 6)] * 2)], [upfirdn(x, taps, 2, 1, (5, 6))], 1e-4)


def test_filter_design_matches_scipy():
    assert_same([kgan.ops.lowpass(12, 3.1, 5.0, 32)], [scipy.signal.firwin(12, 3.1, width=10.0, fs=32)], 1e-12)
    x = np.linspace(0.1, 30, 50)
    assert_same([kgan.ops.filter_design._jinc(x)], [scipy.special.j1(x) / x], 1e-12)


def test_box_filters_are_repetition_and_pooling():
    x, kernel = images(2, (6, 8, 3)), images(3, (3, 3, 5))
    up, down = (kgan.ops.convolve(tf.constant(x), kernel, way, kgan.ops.BOX) for way in ("up", "down"))
    plain = [tf.nn.conv2d(y, kernel, 1, "SAME") for y in (x.repeat(2, 1).repeat(2, 2), x)]
    assert_same([up, down], [plain[0], tf.nn.avg_pool2d(plain[1], 2, 2, "VALID")], 1e-5)


@pytest.mark.parametrize(("groups", "size"), [(3, 16), (4, 2), (1, 6)])
def test_grouped_convolution_keeps_groups_apart(groups, size):
    x, kernel = images(2, (5, 5, groups * size)), images(3, (3, size, groups * size))
    parts = zip(np.split(x, groups, -1), np.split(kernel, groups, -1), strict=True)
    expected = np.concatenate([tf.nn.conv2d(part, k, 1, "SAME") for part, k in parts], -1)
    assert_same([kgan.ops.grouped_convolve(tf.constant(x), kernel)], [expected], 1e-4)


@pytest.mark.parametrize("size", [1, 3])
def test_modulation_matches_a_kernel_for_each_example_to_second_order(size, monkeypatch):
    monkeypatch.setattr(tensorflow_kernels, "WORTH_FUSING", 0)  # so that the fused derivatives are the ones tested

    def ours(x, kernel, styles):
        y, factor = kgan.ops.modulated_convolve(x, kernel, styles)
        return kgan.ops.activate(y, tf.ones(5) / 4, scale=factor, gain=1.5, clamp=2.0)

    def one_by_one(x, kernel, styles):
        kernels = [kernel * style[:, None] for style in tf.unstack(styles)]
        ys = [
            tf.nn.conv2d(x[i : i + 1], k / tf.norm(tf.reshape(k, (-1, 5)), axis=0), 1, "SAME")
            for i, k in enumerate(kernels)
        ]
        return tf.clip_by_value(1.5 * tf.nn.leaky_relu(tf.concat(ys, 0) + 0.25, 0.2), -2, 2)

    def orders(function):
        @tf.function(autograph=False)
        def run(*inputs):
            y = function(*inputs)
            first = tf.gradients(tf.sin(y), inputs)
            return [y, *first, *tf.gradients(sum(tf.reduce_mean(tf.square(g)) for g in first), inputs)]

        return run(images(3, (6, 6, 4)), images(size, (size, 4, 5)), images(3, (4,), seed=1) + 1)

    for a, b in zip(orders(ours), orders(one_by_one), strict=True):
        assert_same([a], [b], 1e-4 * np.abs(b).max())


def test_an_identity_kernel_upsamples_as_the_filter_does():
    x = tf.constant(images(1, (5, 7, 2)))
    kernel = np.pad(np.eye(2, dtype="float32")[None, None], ((1, 1), (1, 1), (0, 0), (0, 0)))
    assert_same([kgan.ops.convolve(x, kernel, "up")], [kgan.ops.upsample(x)], 1e-6)
    assert_same([kgan.ops.upsample(x)[:, 1:-1, 1:-1]], [keras.ops.image.resize(x, (10, 14))[:, 1:-1, 1:-1]], 1e-6)
