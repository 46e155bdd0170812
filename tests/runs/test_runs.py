import json
import os
import signal
import subprocess
import sys
import time

import keras
import numpy as np
import pytest

import kgan
from kgan.runs import folder
from tests.helpers import assert_same, environment, images, state_of

DATA = kgan.data.load((images(40), np.arange(40) % 2))
TINY = {"width": 2, "d_width": 2}


def train(out, data=DATA, recipe=kgan.presets.fast, **settings):
    return kgan.runs.train(recipe, data, out, **{"batch_size": 8, "options": TINY, "verbose": False} | settings)


@pytest.mark.full
def test_sigkill_changes_nothing(tmp_path):
    np.savez(tmp_path / "data.npz", images=images(200), labels=np.arange(200) % 2)

    def start(out, seconds):
        flags = f"--out {out} --data data.npz --conditional --batch_size 8 --kimg 2.4 --checkpoint_seconds {seconds}"
        options = ["--set", "width=4", "d_steps=2", "penalties=r1(1, every=4),lecam"]
        command = [sys.executable, "-m", "kgan_cli", "train", *flags.split(), *options]
        return subprocess.Popen(command, cwd=tmp_path, env=environment(), stdout=subprocess.DEVNULL)

    assert start("unbroken", 60).wait() == 0
    checkpoint, steps = tmp_path / "killed" / folder.MODEL, [0]
    for saves in (3, 4):  # it saves after every step, so the kill most likely falls inside a save
        process, seen = start("killed", 0), set()
        while len(seen) <= saves and process.poll() is None:
            seen.add(checkpoint.exists() and checkpoint.stat().st_mtime_ns)
            time.sleep(0.05)
        process.kill()
        assert process.wait() == -signal.SIGKILL
        steps.append(int(kgan.load(checkpoint).steps.numpy()))
    assert steps[0] < steps[1] < steps[2] < 300
    assert start("killed", 60).wait() == 0
    assert_same(state_of(kgan.load(checkpoint)), state_of(kgan.load(tmp_path / "unbroken")))
    assert not list(tmp_path.rglob(".draft*"))


def test_a_run_folder_and_training_on(tmp_path):
    assert train(tmp_path, kimg=0.02, seed=3).images_seen.numpy() == 24
    assert train(tmp_path, kimg=0.02).images_seen.numpy() == 24
    with (tmp_path / folder.LOG).open("a") as log:
        log.write('{"step": 99}\n{"step": 1')
    model = train(tmp_path, kimg=0.04, batch_size=None, options=None)
    assert model.images_seen.numpy() == 40
    assert [json.loads(line)["step"] for line in (tmp_path / folder.LOG).read_text().splitlines()] == [3, 5]
    assert sorted(path.name for path in (tmp_path / folder.SAMPLES).iterdir()) == ["0000000024.png", "0000000040.png"]
    settings = json.loads((tmp_path / folder.SETTINGS).read_text())
    assert (settings["seed"], settings["options"], settings["versions"]["keras"]) == (3, TINY, keras.__version__)
    assert list((tmp_path / folder.EVENTS).rglob("events.*"))

    assert train(tmp_path).images_seen.numpy() == 40  # the total is remembered

    saved = (tmp_path / folder.MODEL).read_bytes()
    for change, message in [
        ({"seed": 4}, "seed 3, not 4"),
        ({"batch_size": 4}, "batch_size 8, not 4"),
        ({"data": kgan.data.load(images(40, seed=1))}, "other data"),
        ({"options": {"width": 4}}, "options"),
        ({"recipe": kgan.presets.dcgan}, "recipe fast, not dcgan"),
    ]:
        with pytest.raises(kgan.InputError, match=message):
            train(tmp_path, kimg=1, **change)
    with folder.claimed(tmp_path), pytest.raises(kgan.InputError, match="another process"):
        train(tmp_path, kimg=1)
    assert (tmp_path / folder.MODEL).read_bytes() == saved


def test_kimg_sets_the_horizon_once(tmp_path):
    assert train(tmp_path, recipe=kgan.presets.sngan, kimg=0.016).decay.end == 16
    with pytest.warns(UserWarning, match="learning rate is 0"):
        assert train(tmp_path, recipe=kgan.presets.sngan, kimg=0.024).decay.end == 16


def test_sigterm_saves_the_run(tmp_path):
    terminate = keras.callbacks.LambdaCallback(
        on_train_batch_begin=lambda *_, **__: os.kill(os.getpid(), signal.SIGTERM)
    )
    with pytest.raises(KeyboardInterrupt, match="resumes"):
        train(tmp_path, kimg=1, callbacks=[terminate])
    assert kgan.load(tmp_path).steps.numpy() == 1


def test_minutes_and_the_progress_bar(tmp_path, capsys):
    assert train(tmp_path, minutes=1e-6, verbose=True).steps.numpy() == 1
    assert "[################] 0.0 kimg  0 images/s  0:00:00 left  d_loss" in capsys.readouterr().err


def test_divergence_leaves_the_last_checkpoint(tmp_path):
    def ruin(step, logs):
        if step == 2:
            ruiner.model.generator.trainable_weights[0].assign(ruiner.model.generator.trainable_weights[0] * np.nan)

    ruiner = keras.callbacks.LambdaCallback(on_train_batch_begin=ruin)
    with pytest.raises(kgan.DivergenceError):
        train(tmp_path, kimg=1, callbacks=[ruiner], checkpoint_seconds=0)
    kept = kgan.load(tmp_path)
    assert kept.steps.numpy() == 2
    assert all(np.isfinite(value).all() for value in state_of(kept))


def test_a_folder_that_is_not_a_run_is_left_alone(tmp_path):
    (tmp_path / folder.MODEL).write_text("mine")
    with pytest.raises(kgan.InputError, match="is not a run"):
        train(tmp_path, kimg=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
