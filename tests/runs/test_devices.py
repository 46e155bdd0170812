"""Which devices a run takes, and moving it to others. No TPU or GPU is real here."""

import os
import sys
from pathlib import Path
from unittest import mock

import pytest
import tensorflow as tf

import kgan
from kgan.backend import tensorflow_devices
from tests.helpers import ROOT, assert_same, run_python, state_of
from tests.runs import jobs


@pytest.fixture
def fake_tensorflow(monkeypatch):
    """All of TensorFlow that `find_devices` calls is a mock, since a real TPU resolver asks the network."""
    fake = mock.MagicMock(errors=tf.errors)
    monkeypatch.setattr(tensorflow_devices, "tf", fake)
    return fake


def choose(tpu=None, config="{}"):
    return tensorflow_devices._strategy.__wrapped__(tpu, config)


def test_a_named_tpu_is_connected_and_started_before_its_strategy_is_made(fake_tensorflow):
    resolve = fake_tensorflow.distribute.cluster_resolver.TPUClusterResolver
    assert choose("local") is fake_tensorflow.distribute.TPUStrategy.return_value
    assert fake_tensorflow.method_calls == [
        mock.call.distribute.cluster_resolver.TPUClusterResolver("local"),
        mock.call.config.experimental_connect_to_cluster(resolve.return_value),
        mock.call.tpu.experimental.initialize_tpu_system(resolve.return_value),
        mock.call.distribute.TPUStrategy(resolve.return_value),
    ]
    resolve.side_effect = ValueError("no such TPU")
    with pytest.raises(kgan.InputError, match=r"can't use the TPU 'mine'.*no such TPU"):
        choose("mine")


@pytest.mark.parametrize(("gpus", "maker"), [(0, "get_strategy"), (1, "get_strategy"), (4, "MirroredStrategy")])
def test_all_local_gpus_are_used_and_no_tpu_is_looked_for(gpus, maker, fake_tensorflow):
    fake_tensorflow.config.list_logical_devices.return_value = ["GPU"] * gpus
    assert choose() is getattr(fake_tensorflow.distribute, maker).return_value
    assert not fake_tensorflow.distribute.cluster_resolver.method_calls


@pytest.mark.parametrize(
    "config",
    [
        "{worker",
        '{"cluster": {"worker": ["127.0.0.1:1", "127.0.0.1:2"]}}',
        '{"cluster": {"worker": ["127.0.0.1:1"]}, "task": {"type": "worker", "index": 1}}',
        '{"cluster": {"worker": ["127.0.0.1:1"], "ps": ["127.0.0.1:2"]}, "task": {"type": "ps", "index": 0}}',
    ],
)
def test_a_wrong_tf_config_is_explained(config, fake_tensorflow):
    with pytest.raises(kgan.InputError, match="TF_CONFIG must list workers"):
        choose(config=config)


@pytest.mark.full
def test_a_cyclegan_run_moves_between_two_devices_and_one_with_its_pool(two_replicas, tmp_path):
    """Two parts stand in for two devices, so the moves change nothing but the rounding."""
    with two_replicas.scope():
        two = kgan.runs.find_devices()
    unbroken = jobs.train_stateful("cyclegan", tmp_path / "unbroken", 9, devices=two, batch_size=None, kimg=0.018)
    jobs.train_stateful("cyclegan", tmp_path / "moved", 4, devices=two)
    alone = jobs.train_stateful("cyclegan", tmp_path / "moved", 7, accumulation=2)
    moved = jobs.train_stateful("cyclegan", tmp_path / "moved", 9, devices=two, accumulation=1)
    assert (alone.replicas, moved.replicas, unbroken.steps.numpy()) == (1, 2, 9)  # the default batch of 1 became 2
    assert_same(*([pool.images.numpy() for pool in gan.pools] for gan in (moved, unbroken)), 1e-4)
    assert_same(state_of(moved), state_of(unbroken), 1e-4)


@pytest.mark.full
def test_data_parallel_on_jax(tmp_path):
    python = Path(os.environ.get("KGAN_JAX_PYTHON", ROOT / ".venv-jax" / Path(sys.executable).parent.name / "python"))
    if not python.exists():
        pytest.skip("needs the environment that `make test` makes, with JAX and no TensorFlow")
    two_cpus = {"XLA_FLAGS": "--xla_force_host_platform_device_count=2", "JAX_PLATFORMS": "cpu"}
    run_python("-m", "tests.runs.on_jax", python=python, cwd=tmp_path, KERAS_BACKEND="jax", **two_cpus)


def test_a_resumed_run_keeps_all_of_its_norms_synchronised(tmp_path):
    data, options = kgan.data.load(kgan.data.DEMO, size=16), {"width": 4, "d_width": 4}
    shared = {"batch_size": 4, "precision": "float32", "options": options, "verbose": False}
    kgan.runs.train(kgan.presets.fast, data, tmp_path, kimg=0.004, sync_batch_norm=True, **shared)
    resumed = kgan.runs.train(kgan.presets.fast, data, tmp_path, kimg=0.004, **shared)
    norms = [layer.synchronized for layer in resumed._flatten_layers() if hasattr(layer, "synchronized")]
    assert len(norms) > 1
    assert all(norms)
