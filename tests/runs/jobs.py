"""What the tests' processes do. None of it touches TensorFlow as it is imported."""

import runpy
import sys
import threading
from pathlib import Path

import keras
import numpy as np

import kgan
from kgan.models.network_tools import layers_of
from kgan_cli.main import main
from tests.helpers import images, sequential_gan, sgd, state_of
from tests.presets import tiny

MID_RUN = 50  # steps: the fade has begun, ADA's p has risen, the pool is full and the rates are falling
STATEFUL = {
    "progan": {"width": 4, "latent_dim": 4, "stage_kimg": 0.098},
    "stylegan2": {"width": 4, "latent_dim": 4, "mapping_depth": 1, "augment": "ada(target=-0.9, speed=500)"},
    "cyclegan": {"width": 2, "blocks": 1, "patch_depth": 1, "pool_size": 6, "horizon_kimg": 0.196},
}
FAMILIES = {
    "GAN": {},
    "WGAN": {"cls": kgan.models.WGAN},
    "UnrolledGAN": {"cls": kgan.models.UnrolledGAN, "unroll_steps": 1},
    "ProgressiveGAN": "progan",
    "StyleGAN": "stylegan2",
    "Pix2Pix": "pix2pix",
    "CycleGAN": "cyclegan",
}


class Announcer(keras.callbacks.Callback):
    """Tells the test of each step, and never lets the run end, so that a kill can't come too late."""

    def __init__(self, queue):
        super().__init__()
        self.queue = queue

    def on_train_batch_end(self, batch, logs=None):
        if self.model.devices.is_chief:
            self.queue.put(int(self.model.steps.numpy()))

    def on_train_end(self, logs=None):
        threading.Event().wait()


def train_stateful(name, out, steps, queue=None, **settings):
    """A run at batch 2 of one of the presets that have the most state."""
    devices = kgan.runs.find_devices()
    sides = [images(24, (8, 8, 3), seed) for seed in range(2)]
    data = kgan.data.load_unpaired(tuple(sides)) if name == "cyclegan" else kgan.data.load(sides[0])
    settings = {"callbacks": [Announcer(queue)] if queue else [], "devices": devices, "verbose": False} | settings
    options = {"batch_size": 2, "kimg": steps * 2 / 1000, "options": STATEFUL[name], "precision": "float32"}
    return kgan.runs.train(kgan.presets.get(name), data, out, **options | settings)


def train_stateful_with(name, out, steps, queue, settings):
    train_stateful(name, out, steps, queue, **settings)


def train_stateful_saving_late(name, out, steps, queue):
    """Saves after every step from `MID_RUN` on."""

    def save(*_, **__):
        if saver.model.steps.numpy() >= MID_RUN:
            saver.model.save(Path(out) / "model.keras")

    saver = keras.callbacks.LambdaCallback(on_train_batch_end=save)
    train_stateful(name, out, steps, callbacks=[saver, Announcer(queue)])


def indivisible(family):
    """A model whose step doesn't depend on how the batch is split. It logs a draw of each replica's noise."""
    keras.utils.set_random_seed(0)
    if isinstance(FAMILIES[family], dict):
        gan = sequential_gan(synchronized=True, **FAMILIES[family])
        gan.compile(**sgd(0.01), d_steps=1)
    else:
        plain = {"StyleGAN": {"path_length": None, "penalties": ["r1"]}, "Pix2Pix": {"norm": "instance"}}.get(
            family, {}
        )
        gan = tiny.build(FAMILIES[family], **sgd(0.01), **plain)
        gan.augmentations = ()
    for layer in layers_of(gan):
        if isinstance(layer, kgan.layers.MinibatchStddev):
            layer.group_size = 1
        if hasattr(layer, "synchronized"):
            layer.synchronized = True
    step = tiny.fix_noise(gan).train_step

    def witnessed(batch):
        draw = keras.random.uniform((), seed=gan.seed_generator)
        gan.log(**{f"noise{i}": draw * keras.ops.cast(kgan.backend.replica_index() == i, "float32") for i in range(2)})
        return step(batch)

    gan.train_step = witnessed
    return gan


def fit_indivisible(gan, **options):
    data = (images(32),) if gan.generator.__class__ is keras.Sequential else tiny.data_for(gan)
    return gan.fit(*data, batch_size=8, steps_per_epoch=2, verbose=0, **options).history


def fit_families(families):
    devices = kgan.runs.find_devices()
    for family in families:
        with devices.scope():
            gan = indivisible(family)
        start = state_of(gan)
        logs = fit_indivisible(gan, callbacks=[keras.callbacks.ModelCheckpoint(f"{family}.keras")])
        np.savez(f"{family}.start.npz", *start)
        np.savez(f"{family}.end.npz", *state_of(gan))
        np.save(f"{family}.noise.npy", [logs["noise0"], logs["noise1"]])


def fit_like_keras():
    """A pipeline with a short last batch, validation, executions, parts, and a seed and a backup that differ."""
    import tensorflow as tf

    devices = kgan.runs.find_devices()
    for epochs in (1, 2):
        with devices.scope():
            gan = sequential_gan(seed=devices.worker)
            gan.compile(accumulation=2, steps_per_execution=2)
        backup = keras.callbacks.BackupAndRestore("backup", delete_checkpoint=False)
        dataset = tf.data.Dataset.from_tensor_slices(images(19)).batch(8)
        gan.fit(dataset, epochs=epochs, validation_data=images(8), callbacks=[backup], verbose=0)
    np.savez("end.npz", *state_of(gan))
    print(gan.history.epoch, gan.images_seen.numpy())


def command(*lines):
    """Each worker's own line, or one for both."""
    main(lines[int(Path.cwd().name) % len(lines)].split())


def script(path, *arguments):
    sys.argv = [str(path), *arguments]
    runpy.run_path(str(path), run_name="__main__")
