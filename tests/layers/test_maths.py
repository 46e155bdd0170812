"""What each layer computes, against NumPy or stock Keras."""

import keras
import numpy as np
import pytest
import scipy.signal
import scipy.special
import tensorflow as tf

from kgan import layers
from kgan.backend import Scope
from tests.helpers import assert_same, dot, images, random_direction, slope


def test_the_fused_batch_norm_equals_the_stock_layer():
    x, head = tf.constant(images(4, (3, 5, 2)) + 1), images(4, (3, 5, 2), seed=1)

    def run(layer):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = layer(x, training=True)
        return [y, *tape.gradient(y, [x, *layer.trainable_weights], tf.constant(head)), *layer.weights, layer(x)]

    assert_same(run(layers.BatchNorm()), run(keras.layers.BatchNormalization(momentum=0.9, epsilon=1e-5)), 1e-4)


def test_conditional_batch_norm_gives_each_class_its_scale_and_offset():
    layer, x, classes = layers.ConditionalBatchNorm(), images(4, (3, 3, 2)), [0, 2, 1, 2]
    one_hot = np.eye(3, dtype="float32")[classes]
    layer(x, one_hot)
    scale, offset = images(2, (3, 2), seed=1)
    layer.scale.assign(scale)
    layer.offset.assign(offset)
    normal = (x - x.mean((0, 1, 2))) / np.sqrt(x.var((0, 1, 2)) + 1e-5)
    expected = normal * (1 + scale[classes, None, None]) + offset[classes, None, None]
    assert_same([layer(x, one_hot, training=True)], [expected], 1e-5)


@pytest.mark.parametrize("size", [3, 4, 5])
def test_blocks_pad_symmetrically(size):
    x, margin = images(1, (6, 6, 1)), (size - 1) // 2
    down, up = (block(1, size, norm=None, activation=None) for block in (layers.DownBlock, layers.UpBlock))
    smaller, larger = down(x)[0, ..., 0], up(x)[0, ..., 0]
    padded = np.pad(x[0, ..., 0], margin)
    assert_same(
        [smaller], [scipy.signal.correlate2d(padded, down.weights[0].numpy()[..., 0, 0], "valid")[::2, ::2]], 1e-6
    )
    spread = np.kron(x[0, ..., 0], [[1, 0], [0, 0]])
    full = scipy.signal.convolve2d(spread, up.weights[0].numpy()[..., 0, 0])
    assert_same([larger], [full[margin : margin + 12, margin : margin + 12]], 1e-6)


def test_residual_blocks_equal_the_papers_order_of_operations():
    x, relu = images(2, (4, 4, 3)), keras.ops.relu
    up, down = layers.ResidualUpBlock(5, norm=None), layers.ResidualDownBlock(5)
    results = [up(x), down(x)]
    enlarge, shrink = keras.layers.UpSampling2D(), keras.layers.AveragePooling2D(2)
    expected_up = up.second(relu(up.first(enlarge(relu(x))))) + up.shortcut(enlarge(x))
    expected_down = shrink(down.convolutions[1](relu(down.convolutions[0](relu(x))))) + shrink(down.shortcut(x))
    assert_same(results, [expected_up, expected_down], 1e-5)


@pytest.mark.parametrize(("batch", "group"), [(8, 4), (6, 3), (2, 2), (7, 1)])
def test_minibatch_stddev_groups_are_strided(batch, group):
    x, stride = images(batch, (2, 2, 3)), batch // group
    expected = [np.sqrt(x[i % stride :: stride].var(axis=0) + 1e-8).mean() for i in range(batch)]
    result = layers.MinibatchStddev(4)(x).numpy()
    assert_same([result[..., :3], result[:, 1, 0, 3]], [x, expected], 1e-6)


def test_minibatch_discrimination():
    layer, x = layers.MinibatchDiscrimination(kernels=3, dimensions=2), images(5, (4,))
    result = layer(x)
    m = (x @ layer.projection.numpy()).reshape(5, 2, 3)
    expected = [sum(np.exp(-np.abs(m[i] - m[j]).sum(axis=0)) for j in range(5) if j != i) for i in range(5)]
    assert_same([result], [np.hstack([x, expected])], 1e-5)


def test_projection_head():
    layer, features, condition = layers.ProjectionHead(), images(4, (5,)), images(4, (3,), seed=1)
    result = layer(features, condition)
    linear, embedding = layer.get_weights()
    assert_same([result], [features @ linear + np.einsum("bc,cf,bf->b", condition, embedding, features)[:, None]], 1e-5)


def test_maxout():
    layer, x = layers.Maxout(2, pieces=3), images(4, (5,))
    assert_same([layer(x)], [(x @ layer.kernel.numpy()).reshape(4, 2, 3).max(axis=-1)], 1e-7)


def test_attention_starts_as_the_identity_and_then_attends():
    layer, x = layers.SelfAttention(), images(1, (4, 4, 8))
    assert_same([layer(x)], [x])
    layer.gain.assign(0.5)
    query, key, value, result = (
        part.kernel.numpy()[0, 0] for part in (layer.query, layer.key, layer.value, layer.result)
    )
    keys, values = ((x[0] @ kernel).reshape(2, 2, 2, 2, -1).max((1, 3)).reshape(4, -1) for kernel in (key, value))
    expected = x + 0.5 * scipy.special.softmax(x[0] @ query @ keys.T, axis=-1) @ values @ result
    assert_same([layer(x)], [expected], 1e-5)


@pytest.mark.parametrize("policy", ["float32", "mixed_float16"])
def test_spectral_norm_tends_to_one_and_leaves_the_kernel_alone(policy):
    keras.config.set_dtype_policy(policy)
    kernel = np.array([[0.6, -0.8], [0.8, 0.6]], "float32") @ np.diag([3, 1]).astype("float32")
    layer, identity = layers.SpectralNorm(keras.layers.Dense(2, use_bias=False)), np.eye(2, dtype="float32")
    layer.build((None, 2))
    layer.layer.kernel.assign(kernel)
    start = layer.u.numpy()
    layer(identity)
    assert_same([layer.u], [start])
    for _ in range(10):
        layer(identity, training=True)
    assert np.linalg.svd(np.asarray(layer(identity), "float32"))[1] == pytest.approx([1, 1 / 3], abs=2e-3)
    assert_same([layer.layer.kernel], [kernel])


@pytest.mark.parametrize(
    ("make", "x", "outputs_axis"),
    [
        (lambda: keras.layers.Conv2D(3, 2), images(2, (4, 4, 2)), 3),
        (lambda: keras.layers.Conv2DTranspose(3, 2), images(2, (4, 4, 2)), 2),
        (lambda: keras.layers.Embedding(4, 3), np.array([0, 3, 1]), 1),
    ],
)
def test_spectral_norms_gradient_passes_through_the_singular_value(make, x, outputs_axis):
    layer = layers.SpectralNorm(make())
    for _ in range(200):
        head = images(1, layer(x, training=True).shape)[0]
    kernel = layer.layer.weights[0]
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer(x) * head)

    def exact(point):
        sigma = np.linalg.norm(np.moveaxis(point[0], outputs_axis, 0).reshape(3, -1), 2)
        with Scope([(kernel, tf.constant(point[0] / sigma))]):
            return np.sum(layer.layer(x) * head)

    direction = random_direction([kernel])
    expected = slope(exact, [kernel.numpy()], direction, step=1e-2)
    assert float(loss) == pytest.approx(exact([kernel.numpy()]), rel=1e-4)
    assert dot([tape.gradient(loss, kernel)], direction) == pytest.approx(expected, rel=1e-2)


def test_instance_norm_treats_a_training_batch_image_by_image():
    layer, x = layers.InstanceNorm(affine=True), images(3, (5, 6, 4))
    y = np.asarray(layer(x, training=True))
    expected = (x - x.mean((1, 2), keepdims=True)) / np.sqrt(x.var((1, 2), keepdims=True) + 1e-5) * layer.scale.numpy()
    np.testing.assert_allclose(y, expected, atol=1e-5)


@pytest.mark.parametrize("size", [3, 5])
def test_a_resizing_block_repeats_pixels_and_convolves(size):
    block, x = layers.UpBlock(4, size, norm=None, activation=None, resize=True), images(2, (3, 5, 2))
    found = block(x)
    assert_same([found], [tf.nn.conv2d(x.repeat(2, 1).repeat(2, 2), block.convolution.kernel.value, 1, "SAME")], 1e-6)
