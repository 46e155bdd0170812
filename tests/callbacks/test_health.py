import json
import warnings

import keras
import numpy as np
import pytest
import tensorflow as tf

import kgan
from kgan.callbacks import Health
from tests.helpers import images, sequential_gan


def history_and_warnings(gan, data, health, epochs=4, steps=10):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        history = gan.fit(data, epochs=epochs, steps_per_epoch=steps, callbacks=[health], verbose=0).history
    return history, [str(warning.message) for warning in caught if "kimg" in str(warning.message)]


def frozen_gan():
    gan = sequential_gan(norm=False, average=False)
    gan.compile(keras.optimizers.SGD(0.0), keras.optimizers.SGD(0.0))
    return gan


def test_a_forced_collapse_warns_once_it_has_lasted():
    gan = frozen_gan()
    gan.generator.layers[0].kernel.assign(np.random.default_rng(0).normal(0, 0.4, (4, 64)).astype("float32"))
    history, said = history_and_warnings(gan, images(64), Health(warm_up=20, patience=10))
    assert (said, history["mode_collapse"], min(history["diversity"]) > 0.3) == ([], [0] * 4, True)
    gan.generator.layers[0].kernel.assign(gan.generator.layers[0].kernel / 100)
    history, said = history_and_warnings(gan, images(64), Health(warm_up=60, patience=10))
    assert history["mode_collapse"] == [0, 0, 1, 1]
    assert len(said) == 1 and "mode collapse" in said[0]


@pytest.mark.parametrize(("loss", "warned"), [("non_saturating", 1), ("wasserstein", 0)])
def test_a_discriminator_that_has_won(loss, warned):
    gan = sequential_gan(norm=False)
    gan.compile(keras.optimizers.SGD(0.0), keras.optimizers.Adam(0.02), loss)
    history, said = history_and_warnings(gan, images(64) / 10 - 0.9, Health(warm_up=0, patience=10), epochs=6)
    assert history["d_accuracy"][-1] == 1
    assert sum("has won" in message for message in said) == history["discriminator_won"][-1] == warned


def test_a_pipeline_of_ones_own():
    dataset = tf.data.Dataset.from_tensor_slices(images(32)).batch(16)
    gan = frozen_gan()
    with pytest.raises(kgan.InputError, match="give Health some real data"):
        gan.fit(dataset, callbacks=[Health()], verbose=0)
    assert gan.fit(dataset, callbacks=[Health(next(iter(dataset)))], verbose=0).history["diversity"][0] > 0


@pytest.mark.full
@pytest.mark.parametrize(("options", "collapses"), [({}, False), ({"d_learning_rate": 1e-7}, True)])
def test_in_a_run(options, collapses, tmp_path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        data = kgan.data.load(kgan.data.DEMO)
        kgan.runs.train(kgan.presets.fast, data, tmp_path / "run", kimg=32, options=options | {"width": 16})
    last = json.loads((tmp_path / "run/log.jsonl").read_text().splitlines()[-1])
    assert (
        any("kimg, mode collapse" in str(warning.message) for warning in caught) == last["mode_collapse"] == collapses
    )
    assert ("mode collapse:" in (tmp_path / "run/report.html").read_text()) == collapses
