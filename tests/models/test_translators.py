"""pix2pix and CycleGAN: their steps against PyTorch's, and translating."""

import functools

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan.callbacks.sample_grids import translation_grid
from kgan.layers import InstanceNorm, PaddedConv
from tests.helpers import assert_same, images, sgd, state_of

RATE = 0.01


def shake(model, amount=0.1):
    """Moves every weight off its start, so that no bias hides behind a zero."""
    for seed, weight in enumerate(model.trainable_weights):
        weight.assign(weight + amount * images(1, tuple(weight.shape), seed)[0])
    return model


def small_generator(*middle, channels=(1, 1)):
    return keras.Sequential(
        [keras.Input((None, None, channels[0])), *middle, PaddedConv(channels[1], 3, activation="tanh")]
    )


def small_discriminator(channels=1):
    return keras.Sequential([keras.Input((8, 8, channels)), keras.layers.Conv2D(1, 3, 2)])


def small_cyclegan(channels=(1, 1), **options):
    generators = [small_generator(channels=pair) for pair in (channels, channels[::-1])]
    return kgan.models.CycleGAN(*generators, *map(small_discriminator, channels[::-1]), seed=0, **options)


@pytest.mark.parametrize(
    ("family", "channels", "batch_size"),
    [
        ("pix2pix", (1, 3), 2),
        ("cyclegan", (3, 3), 1),
        pytest.param("pix2pix", (3, 3), 1, marks=pytest.mark.full),
        pytest.param("cyclegan", (1, 3), 2, marks=pytest.mark.full),
    ],
)
def test_a_step_has_pytorchs_losses_and_gradients(family, channels, batch_size):
    """Under plain SGD each weight moves by its gradient, and the second player sees what the first one's did."""
    torch = pytest.importorskip("torch")
    from benchmarks.torch_translation import TorchCycleGAN, TorchPix2Pix

    kind, options = (TorchPix2Pix, {"dropout": 0.0}) if family == "pix2pix" else (TorchCycleGAN, {"blocks": 1})
    theirs = kind(32, channels, 4, optimizer=functools.partial(torch.optim.SGD, lr=RATE), **options)
    build = kgan.presets.get(family).build
    ours = shake(build((32, 32, channels[1]), source_channels=channels[0], width=4, **options, **sgd(RATE)))
    variables = ours.g_player.variables + ours.d_player.variables
    parameters = [*theirs.generators.parameters(), *theirs.discriminators.parameters()]

    def as_theirs():
        values = [variable.numpy() for variable in variables]
        if family == "pix2pix":  # their discriminator takes the source first
            first = len(ours.g_player.variables)
            values[first] = np.roll(values[first], channels[0], axis=2)
        return [value.transpose(3, 2, 0, 1) if value.ndim == 4 else value for value in values]

    before = as_theirs()
    for parameter, value in zip(parameters, before, strict=True):
        parameter.data.copy_(torch.tensor(value.copy()))
    batch = [images(batch_size, (32, 32, count), seed) for seed, count in enumerate(channels)]
    expected = theirs.step(*(torch.tensor(side).permute(0, 3, 1, 2) for side in batch))
    logs = ours.fit(*batch, batch_size=batch_size, verbose=0).history
    assert {name: logs[name][0] for name in expected} == pytest.approx({k: float(v) for k, v in expected.items()}, 1e-4)
    for parameter, old, new in zip(parameters, before, as_theirs(), strict=True):
        gradient = parameter.grad.numpy()
        assert_same([(old - new) / RATE], [gradient], 1e-3 * np.abs(gradient).max() + 2e-5)


@pytest.fixture(scope="module")
def unet():
    keras.utils.set_random_seed(0)
    return shake(kgan.presets.pix2pix.build((64, 64, 3), source_channels=1, width=2))


def test_a_translation_is_the_same_by_every_route(unet, tmp_path):
    sources = images(3, (37, 70, 1)) * np.float32([1, 0.5, 0.1]).reshape(3, 1, 1, 1)
    alone = np.stack([unet.translate(source) for source in sources])
    assert alone.shape == (3, 37, 70, 3)
    routes = [unet.translate(sources), unet.translate(list(sources)), unet(sources)]
    routes.append(unet.predict(tf.data.Dataset.from_tensors(sources), verbose=0))
    for path, format in (("saved", "saved_model"), ("a.tflite", "tflite")):
        unet.export(tmp_path / path)
        routes.append(getattr(kgan.export, format).open_runner(tmp_path / path)(sources=sources))
    assert_same(routes, [alone] * 6, 1e-4)
    assert_same([translation_grid(unet, (sources, alone))[41:78, 74:144]], [alone[1]])


def test_tiny_images_bytes_and_dropout(unet):
    pixel = np.full((1, 1), 51, "uint8")
    assert_same([unet.translate(pixel)], [unet.translate(np.full((1, 1, 1), -0.6))], 1e-5)
    first, again, other = (unet.translate(pixel, dropout_seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("family", "side"), [("pix2pix", 150), ("cyclegan", 150), pytest.param("cyclegan", 2048, marks=pytest.mark.full)]
)
def test_strips_give_the_whole_images_result(family, side, unet):
    model = unet if family == "pix2pix" else shake(kgan.presets.cyclegan.build((16, 16, 1), width=2, blocks=1))
    ramp = np.linspace(-0.8, 0.8, side, dtype="float32")[:, None, None] + 0.2 * images(1, (side, side - 3, 1))[0]
    assert_same([model.translate(ramp, most_pixels=side**2 // 2)], [model.translate(ramp, most_pixels=side**2)], 1e-4)


def test_a_cyclegan_of_unets_learns_to_undo_itself():
    keras.utils.set_random_seed(0)
    model = kgan.presets.cyclegan.build((16, 16, 1), width=4, unet_levels=2, learning_rate=5e-3)
    a = kgan.data.load(kgan.data.DEMO, size=16)[:64]
    cycle = model.fit(a, -a, batch_size=4, epochs=6, verbose=0).history["cycle"]
    assert cycle[-1] < cycle[0] / 2
    with pytest.raises(kgan.InputError, match="no residual blocks"):
        kgan.presets.cyclegan.build((16, 16, 1), unet_levels=2, blocks=1)


def test_strips_refuse_a_layer_that_would_leave_seams():
    ramp = np.linspace(-1, 1, 64 * 8).reshape(64, 8, 1)
    for layer in (keras.layers.GroupNormalization(1), keras.layers.Conv2D(1, 21, padding="same")):
        model = kgan.models.Pix2Pix(small_generator(layer), small_discriminator(2))
        with pytest.raises(kgan.InputError, match=f"{layer.name}' looks further"):
            model.translate(ramp, most_pixels=100)


def test_a_users_own_subclassed_networks_with_averaging_and_penalties(tmp_path):
    @keras.saving.register_keras_serializable("test")
    class Halving(keras.Model):
        def __init__(self, **kwargs):
            super().__init__(**kwargs)
            self.down, self.norm = keras.layers.Conv2D(2, 2, 2), keras.layers.BatchNormalization()
            self.up = keras.layers.Conv2DTranspose(1, 2, 2, activation="tanh")

        def call(self, x, training=False):
            return self.up(self.norm(self.down(x), training=training))

    model = kgan.models.Pix2Pix(Halving(), small_discriminator(3), source_channels=2, multiple=2, average=True)
    model.compile(loss="relativistic", penalties="r1(1, every=2)")
    logs = model.fit(images(4, (8, 8, 2)), images(4), batch_size=2, verbose=0).history
    assert np.isfinite([logs["r1"], logs["l1"]]).all()
    model.save(tmp_path / "model.keras")
    source = images(1, (9, 11, 2))
    assert_same([kgan.load(tmp_path / "model.keras").translate(source)], [model.translate(source)])


def test_the_pool_is_shared_by_replicas_without_blending_and_resumes_on_one(two_replicas, tmp_path):
    a, b = images(12), images(10, (8, 8, 3), seed=1)
    with two_replicas.scope():
        model = small_cyclegan((1, 3), pool_size=6)
        model.compile(**sgd(0.0), penalties="r1(1)")
    model.fit(a, b, batch_size=4, verbose=0)
    pool = model.pools[0]
    assert_same(*([copy] for copy in pool.images.value.values))
    model.save(tmp_path / "model.keras")
    alone = kgan.load(tmp_path / "model.keras")
    assert_same(state_of(alone), state_of(model))
    distances = np.abs(pool.images.numpy()[:, None] - alone.translate(a)).max(axis=(2, 3, 4))
    assert distances.min(axis=1).max() < 1e-6
    assert len(set(distances.argmin(axis=1))) == 6
    assert alone.translate(b, reverse=True).shape == (10, 8, 8, 1)


def test_a_resumed_run_has_the_unbroken_ones_jitter_pool_and_decay(tmp_path):
    data = kgan.data.load_unpaired((images(5), images(7, seed=1)))
    model = small_cyclegan(pool_size=3)
    model.compile(decay=kgan.schedules.LinearDecay(start=10, end=20))
    model.fit(data, steps_per_epoch=15, verbose=0)
    model.save(tmp_path / "model.keras")
    resumed = kgan.load(tmp_path / "model.keras")
    for each in (model, resumed):
        each.fit(data, steps_per_epoch=3, verbose=0)
    assert_same(state_of(resumed), state_of(model))


def test_mistakes_are_named(unet):
    fixed = keras.Sequential([keras.Input((8, 8, 1)), InstanceNorm()])
    shrinking = small_generator(keras.layers.Conv2D(1, 3))
    for mistake, message in [
        (lambda: unet.translate(images(1, (8, 8, 3))), r"\(height, width, 1\)"),
        (lambda: unet.translate(images(1) * 255), "127.5"),
        (lambda: unet.translate(images(1) * np.nan), "finite"),
        (lambda: unet.translate("photo.jpg"), "not a path"),
        (lambda: unet.translate(images(1), reverse=True), "one way only"),
        (lambda: unet.fit(images(2)), r"\(sources, targets\)"),
        (lambda: unet.fit(tf.data.Dataset.from_tensors((images(2), images(2)))), "the targets have"),
        (lambda: unet.compile(l1_weight=-1), "l1_weight"),
        (lambda: small_cyclegan((1, 3)).compile(identity_weight=1.0), "same channels"),
        (lambda: kgan.models.Pix2Pix(fixed, small_discriminator(1)), "2 channels"),
        (lambda: kgan.models.Pix2Pix(fixed, small_discriminator(2)).translate(images(1, (9, 9, 1))), "only size"),
        (lambda: kgan.models.Pix2Pix(shrinking, small_discriminator(2)), "keep an image's size"),
    ]:
        with pytest.raises(kgan.InputError, match=message):
            mistake()
